import type { Keys } from '../../core/protocol/authenticate';
import { type CredentialName, credentialsFor, type PerCredential } from '../../core/protocol/credential-names';
import { Refusal } from '../../core/protocol/refusal';
import type { ReceiverSettings } from '../../core/settings';
import { type ChangeWindow, type ChangeWindowRow, isOpen, REREAD_INTERVAL } from '../../core/store/change-window';
import { isProved, newlyProved, type Proofs, type ProvedVersions } from '../../core/store/proofs';
import type { Stored } from '../../core/store/table';
import { waitAtMost } from '../../core/wait-at-most';
import { CachedCredential, type CredentialSources } from './cached-credential';
import { Reading } from './reading';

/** How long a delivery's answer may wait for its proof to be recorded. */
const RECORD_WITHIN = 1000;

/** How long an instance's first request waits for the proofs. Its nonce can then use the same connection. */
const LEARN_WITHIN = 50;

interface KeyringSources extends CredentialSources {
  readonly settings: Pick<ReceiverSettings, 'encrypted' | 'rotationWindow'>;
  readonly changeWindow: Pick<ChangeWindow, 'read'>;
  readonly proofs: Pick<Proofs, 'read' | 'record'>;
}

interface RequestKeys extends Keys {
  /** The ids of the current versions that this request has matched so far. */
  readonly matched: PerCredential<string>;
}

/**
 * Caches the credentials, and decides what a mismatch means. It needs no locking, because a function instance serves one
 * request at a time.
 */
export class Keyring {
  private readonly credentials: Map<CredentialName, CachedCredential>;
  private readonly window: Reading<Stored<ChangeWindowRow> | undefined>;
  private readonly proofs: Reading<ProvedVersions>;
  /** The versions whose proof this instance has recorded, or found recorded. */
  private readonly recorded: ProvedVersions = {};
  private firstUsedAt?: number;
  private learning?: Promise<unknown>;

  constructor(private readonly sources: KeyringSources) {
    const names = credentialsFor(sources.settings.encrypted);
    this.credentials = new Map(names.map((name) => [name, new CachedCredential(name, sources)]));
    this.window = new Reading(() => sources.changeWindow.read(), sources.now);
    this.proofs = new Reading(() => sources.proofs.read(), sources.now);
  }

  /**
   * The keys for one request. `onPrevious` is called whenever a credential's previous version is the one that matches.
   */
  keys(onPrevious: (name: CredentialName) => void): RequestKeys {
    this.firstUsedAt ??= this.sources.now();
    const matched: PerCredential<string> = {};
    return {
      matched,
      tryVersions: async (name, attempt) => {
        this.learning ??= waitAtMost(LEARN_WITHIN, this.learnProofs());
        const match = await this.credentials.get(name)?.match(attempt);
        await this.learning;
        if (match?.stage === 'AWSCURRENT') matched[name] = match.versionId;
        else if (match) onPrevious(name);
        return match?.result;
      },
      refusalForMismatch: (name, refusal) => this.refusalForMismatch(name, refusal),
    };
  }

  /**
   * For a request whose signature has matched. It reads the other credentials if they are old, which a forgery therefore
   * never does. It also looks at the change window's row, which `gvhook secrets retire` writes: a retired value keeps
   * matching while it is cached, so no mismatch would prompt a re-read. True if the row has changed. Never rejects.
   */
  async catchUp(): Promise<boolean> {
    const isJustStarted = this.sources.now() - (this.firstUsedAt ?? 0) < REREAD_INTERVAL;
    const refreshes = [...this.credentials.values()].map((credential) => credential.refreshIfOld());
    const [changed] = await Promise.all([!isJustStarted && this.refreshWindow(), ...refreshes]);
    return changed;
  }

  /** Records that a delivery matched these versions. Never rejects: after a failure, the next delivery tries again. */
  async prove(matched: PerCredential<string>): Promise<void> {
    const unrecorded = newlyProved(this.recorded, matched);
    if (unrecorded.length === 0) return;
    const recording = this.sources.proofs.record(matched).then(() => {
      for (const [name, id] of unrecorded) this.recorded[name] = [id];
    });
    // Lambda may freeze a write that is left running. That does no harm, since it is conditional and can be repeated.
    await waitAtMost(RECORD_WITHIN, recording);
  }

  /** Runs during the first read of a secret, while DynamoDB's connection is idle. If it fails, `prove` reads again. */
  private async learnProofs(): Promise<void> {
    Object.assign(this.recorded, await this.sources.proofs.read());
  }

  private async refusalForMismatch(name: CredentialName, refusal: Refusal): Promise<Refusal> {
    const { field, problem } = refusal;
    const credential = this.credentials.get(name);
    const proved = (): boolean =>
      [this.recorded, this.proofs.value].some((known) => isProved(known, name, credential?.versionId));
    await Promise.all([this.refreshWindow(), !proved() && this.proofs.refresh()]);

    const error = credential?.error ?? this.window.error ?? (proved() ? undefined : this.proofs.error);
    if (error) return new Refusal('secret_unavailable', field, `${problem}; ${error}`);
    if (!proved()) return new Refusal('secret_unproved', field, `${problem}, and ${name} has matched no delivery yet`);
    return isOpen(this.window.value, this.sources.now()) ? new Refusal('change_window', field, problem) : refusal;
  }

  /** True if an operator has written the row since the last look. Every credential is then read again when it is used. */
  private async refreshWindow(): Promise<boolean> {
    const before = this.window.value?.revision;
    await this.window.refresh();
    if (this.window.value?.revision === before) return false;
    for (const credential of this.credentials.values()) credential.markOutdated();
    return true;
  }
}
