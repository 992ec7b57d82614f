import type { KeyObject } from 'node:crypto';
import { loggable } from '../../core/errors';
import type { Keys } from '../../core/protocol/authenticate';
import { type CredentialName, credentialsFor } from '../../core/protocol/credential-names';
import { credentialKey } from '../../core/protocol/credentials';
import { Refusal } from '../../core/protocol/refusal';
import type { ReceiverSettings } from '../../core/settings';
import { type ChangeWindow, type ChangeWindowRow, isOpen, REREAD_INTERVAL } from '../../core/store/change-window';
import type { SecretVersion, Stage } from '../../core/store/secrets';
import type { Stored } from '../../core/store/table';

/** How old the cached credentials may be before a request reads them again. */
const REFRESH_AFTER = 60_000;
/** How long they stay in use while Secrets Manager cannot be read. */
const KEEP_THROUGH_OUTAGE = 15 * 60_000;

export interface KeyringSources {
  readonly settings: Pick<ReceiverSettings, 'encrypted' | 'rotationWindow'>;
  readonly changeWindow: Pick<ChangeWindow, 'read'>;
  readSecret(name: CredentialName, stage: Stage): Promise<SecretVersion | undefined>;
  now(): number;
}

interface Versions {
  readonly current: KeyObject;
  readonly previous?: KeyObject;
  readonly previousUntil: number;
}

/**
 * Caches the credentials, and decides when to read them again. It needs no locking, because a function instance serves
 * one request at a time.
 */
export class Keyring {
  private cached = new Map<CredentialName, Versions | undefined>();
  private window?: Stored<ChangeWindowRow>;
  /** When the secrets were last read successfully. */
  private readAt = -Infinity;
  // When each kind of read was last tried, to limit it to one in each REREAD_INTERVAL.
  private refreshTriedAt = -Infinity;
  private rereadAt = -Infinity;
  private windowReadAt = -Infinity;
  /** Why the last re-read failed, if it did. */
  private rereadError?: string;

  constructor(private readonly sources: KeyringSources) {}

  /**
   * The keys for one request. `onPrevious` is called whenever a credential's previous version is the one that matches.
   */
  keys(onPrevious: (name: CredentialName) => void): Keys {
    return {
      tryVersions: async <T>(name: CredentialName, attempt: (key: KeyObject) => T | undefined | false) => {
        await this.refreshIfOld();
        const current = this.versions(name)?.current;
        const result = current && attempt(current);
        if (result) return result;

        // The credential may have been rotated since it was cached.
        await this.reread();
        const versions = this.versions(name);
        if (!versions) throw new Refusal('secret_unavailable', name, this.rereadError ?? 'is not set');
        const withNewCurrent = !current?.equals(versions.current) && attempt(versions.current);
        if (withNewCurrent) return withNewCurrent;
        const { previous, previousUntil } = versions;
        const withPrevious = previous && this.sources.now() < previousUntil && attempt(previous);
        if (withPrevious) onPrevious(name);
        return withPrevious || undefined;
      },
      refusalForMismatch: async (refusal) => {
        // After any other mismatch, `tryVersions` has just re-read. A second re-read could bring a newer key, and the
        // request would then be refused for good although that key was never tried.
        if (refusal.code === 'wrong_encryption_mode') await this.reread();
        const { field, problem } = refusal;
        if (this.rereadError) return new Refusal('secret_unavailable', field, `${problem}; ${this.rereadError}`);
        return isOpen(this.window, this.sources.now()) ? new Refusal('change_window', field, problem) : refusal;
      },
    };
  }

  /**
   * A retired secret keeps matching while it is cached, so no mismatch would ever prompt a re-read. This looks, at most
   * once a second, at the change window's row, which `gvhook secrets retire` writes, and reads the secrets again if the
   * row has changed. True if it had.
   */
  async rereadIfWindowChanged(): Promise<boolean> {
    const now = this.sources.now();
    if (now - Math.max(this.readAt, this.windowReadAt) < REREAD_INTERVAL) return false;
    this.windowReadAt = now;
    const window = await this.sources.changeWindow.read().catch(() => this.window);
    if (window?.revision === this.window?.revision) return false;
    await this.reread();
    return true;
  }

  private versions(name: CredentialName): Versions | undefined {
    return this.sources.now() - this.readAt < KEEP_THROUGH_OUTAGE ? this.cached.get(name) : undefined;
  }

  /** Reads the current versions if the cached ones are old. If that fails, the cached ones stay in use. */
  private async refreshIfOld(): Promise<void> {
    const now = this.sources.now();
    const fresh = now - this.readAt < Math.min(REFRESH_AFTER, this.sources.settings.rotationWindow);
    if (fresh || now - this.refreshTriedAt < REREAD_INTERVAL) return;
    try {
      this.cached = await this.read(['AWSCURRENT']);
      this.readAt = now;
      // The cache now lacks the previous versions, so the next mismatch must re-read, however recent the last one was.
      this.rereadAt = -Infinity;
    } catch (error) {
      this.recordFailedRead(error);
    }
    this.refreshTriedAt = this.sources.now();
  }

  /** Reads the current versions, the previous ones and the change window, at most once a second. */
  private async reread(): Promise<void> {
    const now = this.sources.now();
    if (now - this.rereadAt < REREAD_INTERVAL) return;
    this.rereadAt = now;
    try {
      const versionsByName = this.read(['AWSCURRENT', 'AWSPREVIOUS']);
      const window = this.sources.changeWindow.read();
      await Promise.allSettled([versionsByName, window]);
      this.cached = await versionsByName;
      this.readAt = now;
      this.window = await window;
      this.rereadError = undefined;
    } catch (error) {
      this.recordFailedRead(error);
    }
  }

  private recordFailedRead(error: unknown): void {
    this.rereadAt = this.sources.now();
    this.rereadError = `could not be read again (${loggable(error).error})`;
  }

  private async read(stages: readonly Stage[]): Promise<Keyring['cached']> {
    const { settings, readSecret } = this.sources;
    const reads = credentialsFor(settings.encrypted).map((name) => ({
      name,
      replies: stages.map((stage) => readSecret(name, stage)),
    }));
    // Wait for all, even if one fails: Lambda would freeze a call that is still running when the handler returns.
    await Promise.allSettled(reads.flatMap(({ replies }) => replies));
    const versionsByName: Keyring['cached'] = new Map();
    for (const { name, replies } of reads) {
      const [current, previous] = await Promise.all(replies);
      if (!current) continue;
      versionsByName.set(name, {
        current: credentialKey(name, current.value),
        previous: previous && credentialKey(name, previous.value),
        previousUntil: current.createdAt + settings.rotationWindow,
      });
    }
    return versionsByName;
  }
}
