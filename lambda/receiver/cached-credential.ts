import type { KeyObject } from 'node:crypto';
import type { CredentialName } from '../../core/protocol/credential-names';
import { credentialKey } from '../../core/protocol/credentials';
import { Refusal } from '../../core/protocol/refusal';
import type { ReceiverSettings } from '../../core/settings';
import type { SecretVersion, Stage } from '../../core/store/secrets';
import { Reading } from './reading';

/** How old the current version may be before a request reads it again. */
const REFRESH_AFTER = 60_000;
/** How long it stays in use while Secrets Manager cannot be read. */
const KEEP_THROUGH_OUTAGE = 15 * 60_000;

export interface CredentialSources {
  readonly settings: Pick<ReceiverSettings, 'rotationWindow'>;
  readSecret(name: CredentialName, stage: Stage): Promise<SecretVersion | undefined>;
  now(): number;
}

interface Version extends Omit<SecretVersion, 'value'> {
  readonly key: KeyObject;
}

interface Match<T> {
  readonly result: T;
  readonly stage: Stage;
  readonly versionId: string;
}

type Attempt<T> = (key: KeyObject) => T | undefined | false;

/** One credential's current and previous versions, and when to read them again. */
export class CachedCredential {
  private readonly current: Reading<Version | undefined>;
  /** A previous version belongs to one current version, and is forgotten with it. */
  private previous?: { readonly of: string; readonly reading: Reading<Version | undefined> };
  private outdatedAt = -Infinity;

  constructor(
    private readonly name: CredentialName,
    private readonly sources: CredentialSources,
  ) {
    this.current = this.reading('AWSCURRENT');
  }

  get versionId(): string | undefined {
    return this.current.value?.id;
  }

  /** Why a mismatch could not be checked against a fresh read, if it could not. */
  get error(): string | undefined {
    return this.current.error ?? this.previous?.reading.error;
  }

  markOutdated(): void {
    this.outdatedAt = this.sources.now();
  }

  async refreshIfOld(): Promise<void> {
    const { now, settings } = this.sources;
    const freshAfter = Math.max(this.outdatedAt, now() - Math.min(REFRESH_AFTER, settings.rotationWindow));
    if (this.current.readAt <= freshAfter) await this.current.refresh();
  }

  async match<T>(attempt: Attempt<T>): Promise<Match<T> | undefined> {
    await this.refreshIfOld();
    const cached = this.usable();
    const withCached = tryVersion(cached, 'AWSCURRENT', attempt);
    if (withCached) return withCached;

    // The credential may have been rotated since it was cached.
    await this.current.refresh();
    const current = this.usable();
    if (!current) throw new Refusal('secret_unavailable', this.name, this.current.error ?? 'is not set');
    const withNewer = cached?.key.equals(current.key) ? undefined : tryVersion(current, 'AWSCURRENT', attempt);
    return withNewer ?? this.matchPrevious(current, attempt);
  }

  /** A mismatch reads the previous version once. Only a match reads it again, to see that it has not been retired. */
  private async matchPrevious<T>(current: Version, attempt: Attempt<T>): Promise<Match<T> | undefined> {
    if (this.sources.now() >= current.createdAt + this.sources.settings.rotationWindow) {
      this.previous = undefined;
      return undefined;
    }
    if (this.previous?.of !== current.id) this.previous = { of: current.id, reading: this.reading('AWSPREVIOUS') };
    const { reading } = this.previous;
    const isUnknown = reading.readAt === -Infinity || reading.error !== undefined;
    if (!this.current.error && (isUnknown || tryVersion(reading.value, 'AWSPREVIOUS', attempt)))
      await reading.refresh();
    return tryVersion(reading.value, 'AWSPREVIOUS', attempt);
  }

  private usable(): Version | undefined {
    return this.sources.now() - this.current.readAt < KEEP_THROUGH_OUTAGE ? this.current.value : undefined;
  }

  private reading(stage: Stage): Reading<Version | undefined> {
    return new Reading(async () => {
      const stored = await this.sources.readSecret(this.name, stage);
      return stored && { id: stored.id, createdAt: stored.createdAt, key: credentialKey(this.name, stored.value) };
    }, this.sources.now);
  }
}

function tryVersion<T>(version: Version | undefined, stage: Stage, attempt: Attempt<T>): Match<T> | undefined {
  const result = version && attempt(version.key);
  return result ? { result, stage, versionId: version.id } : undefined;
}
