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

const REFRESH_AFTER = 60_000;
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

/** The credentials in memory, and when to read them again. One function instance serves one request at a time. */
export class Keyring {
  private held = new Map<CredentialName, Versions | undefined>();
  private window?: Stored<ChangeWindowRow>;
  private readAt = -Infinity;
  private refreshTriedAt = -Infinity;
  private rereadAt = -Infinity;
  private windowReadAt = -Infinity;
  /** Why the last re-read failed, if it did. */
  private rereadError?: string;

  constructor(private readonly sources: KeyringSources) {}

  /** The keys for one request. `onPrevious` hears of each match with a previous version. */
  keys(onPrevious: (name: CredentialName) => void): Keys {
    return {
      open: async <T>(name: CredentialName, attempt: (key: KeyObject) => T | undefined | false) => {
        await this.refresh();
        const current = this.versions(name)?.current;
        const result = current && attempt(current);
        if (result) return result;

        await this.reread();
        const versions = this.versions(name);
        if (!versions) throw new Refusal('secret_unavailable', name, this.rereadError ?? 'is not set');
        const withNew = !current?.equals(versions.current) && attempt(versions.current);
        if (withNew) return withNew;
        const { previous, previousUntil } = versions;
        const withPrevious = previous && this.sources.now() < previousUntil && attempt(previous);
        if (withPrevious) onPrevious(name);
        return withPrevious || undefined;
      },
      refusalForMismatch: async (refusal) => {
        // A credential's mismatch has just been read again. Doing so once more could bring a newer key, untried.
        if (refusal.code === 'wrong_encryption_mode') await this.reread();
        const { field, problem } = refusal;
        if (this.rereadError) return new Refusal('secret_unavailable', field, `${problem}; ${this.rereadError}`);
        return isOpen(this.window, this.sources.now()) ? new Refusal('change_window', field, problem) : refusal;
      },
    };
  }

  /**
   * A function that sees only matches may still hold a retired value as its current one. So at most once a second it
   * looks at the row that `secrets retire` writes. True if the keys were read again.
   */
  async noticeRetirement(): Promise<boolean> {
    const now = this.sources.now();
    if (now - Math.max(this.readAt, this.windowReadAt) < REREAD_INTERVAL) return false;
    this.windowReadAt = now;
    const window = await this.sources.changeWindow.read().catch(() => this.window);
    if (window?.revision === this.window?.revision) return false;
    await this.reread();
    return true;
  }

  private versions(name: CredentialName): Versions | undefined {
    return this.sources.now() - this.readAt < KEEP_THROUGH_OUTAGE ? this.held.get(name) : undefined;
  }

  /** Reads the current versions when those held are old. If that fails, what is held goes on serving. */
  private async refresh(): Promise<void> {
    const now = this.sources.now();
    const fresh = now - this.readAt < Math.min(REFRESH_AFTER, this.sources.settings.rotationWindow);
    if (fresh || now - this.refreshTriedAt < REREAD_INTERVAL) return;
    try {
      this.held = await this.read(['AWSCURRENT']);
      this.readAt = now;
      // That dropped the previous versions, so the next mismatch may not rely on an earlier re-read.
      this.rereadAt = -Infinity;
    } catch (error) {
      this.failReread(error);
    }
    this.refreshTriedAt = this.sources.now();
  }

  /** Reads the current versions, the previous ones and the change window, at most once a second. */
  private async reread(): Promise<void> {
    const now = this.sources.now();
    if (now - this.rereadAt < REREAD_INTERVAL) return;
    this.rereadAt = now;
    try {
      const held = this.read(['AWSCURRENT', 'AWSPREVIOUS']);
      const window = this.sources.changeWindow.read();
      await Promise.allSettled([held, window]);
      this.held = await held;
      this.readAt = now;
      this.window = await window;
      this.rereadError = undefined;
    } catch (error) {
      this.failReread(error);
    }
  }

  private failReread(error: unknown): void {
    this.rereadAt = this.sources.now();
    this.rereadError = `could not be read again (${loggable(error).error})`;
  }

  private async read(stages: readonly Stage[]): Promise<Keyring['held']> {
    const { settings, readSecret } = this.sources;
    const reads = credentialsFor(settings.encrypted).map((name) => ({
      name,
      replies: stages.map((stage) => readSecret(name, stage)),
    }));
    // No call may still be running when the handler returns.
    await Promise.allSettled(reads.flatMap(({ replies }) => replies));
    const held: Keyring['held'] = new Map();
    for (const { name, replies } of reads) {
      const [current, previous] = await Promise.all(replies);
      if (!current) continue;
      held.set(name, {
        current: credentialKey(name, current.value),
        previous: previous && credentialKey(name, previous.value),
        previousUntil: current.createdAt + settings.rotationWindow,
      });
    }
    return held;
  }
}
