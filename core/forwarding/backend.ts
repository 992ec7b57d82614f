// The user's backend, in any language, as the processor's last reaction and as its `reconcile`.
import { randomUUID } from 'node:crypto';
import { UserError } from '../errors';
import { parseBody } from '../protocol/body';
import { sha256 } from '../protocol/credentials';
import { parseExact } from '../protocol/exact-json';
import { isRefusal, orRefusal } from '../protocol/refusal';
import { MAX_BODY_BYTES } from '../protocol/request';
import type { Forwarded, Forwarder } from '../stream/forwarder';
import type { Gap } from '../stream/handlers';
import { BYTES_READ, failureIn, startOf, type UrlSetting } from './answer';
import { CachedSecret } from './cached-secret';
import type { GateHeaders } from './gate-headers';
import { type Answer, BackendError, post } from './post';
import { type ForwardSettings, longestWait, urlMistake } from './settings';
import { signedHeaders } from './signature';

/** The `type` of a question to `reconcileUrl`. */
const RECONCILE = 'gvhook.reconcile';

/** Secrets Manager may give the old value for a moment after a put. */
const KEY_SETTLES_IN = 5000;

interface BackendSources {
  readonly settings: ForwardSettings;
  /** Undefined if the secret has no value. */
  readKey(): Promise<string | undefined>;
  /** With `headersSecret`. */
  readonly readHeaders?: () => Promise<GateHeaders>;
  now(): number;
}

export class Backend implements Forwarder {
  readonly reconcile?: Forwarder['reconcile'];
  private readonly storedKey: CachedSecret<string>;
  private readonly gate: CachedSecret<GateHeaders | undefined>;
  private key = '';

  constructor(private readonly sources: BackendSources) {
    this.storedKey = new CachedSecret(() => this.readKey(), sources.now);
    this.gate = new CachedSecret(async () => sources.readHeaders?.(), sources.now);
    if (sources.settings.reconcileUrl) this.reconcile = (gap, deadline) => this.ask(gap, deadline);
  }

  async prepare(rotatedAt = -Infinity): Promise<void> {
    this.key = await this.storedKey.get(rotatedAt + KEY_SETTLES_IN);
  }

  async send({ row, event, subscription, context }: Forwarded, deadline: number): Promise<void> {
    // The stored texts go out as they are, so that every digit stays.
    const members = { type: JSON.stringify(row.eventType), event, subscription, context: JSON.stringify(context) };
    const present = Object.entries(members).filter(([, text]) => text !== undefined);
    const body = `{${present.map(([name, text]) => `"${name}":${text}`).join(',')}}`;
    const run = sha256(JSON.stringify([row.eventId, row.receivedAt, row.replays ?? 0]));
    await this.exchange('url', `msg_${run.toString('hex', 0, 16)}`, body, deadline, () => undefined);
  }

  private async readKey(): Promise<string> {
    const key = await this.sources.readKey();
    if (key === undefined) throw new UserError('The forwarding secret has no value. Run: gvhook forwarding rotate');
    return key;
  }

  private async ask(gap: Gap, deadline: number): Promise<unknown> {
    const question = JSON.stringify({ type: RECONCILE, gap: { ...gap, currentVersion: gap.currentVersion ?? null } });
    return this.exchange('reconcileUrl', `msg_${randomUUID()}`, question, deadline, summaryIn);
  }

  /** Throws unless the answer is a 2xx that is not a web page, and that `read` takes. */
  private async exchange<T>(
    setting: UrlSetting,
    id: string,
    json: string,
    deadline: number,
    read: (answer: Answer, secrets: readonly string[]) => T,
  ): Promise<T> {
    const { settings, now } = this.sources;
    const url = settings[setting] ?? '';
    // A URL that holds a token is not known until the deploy.
    const mistake = urlMistake(url, settings.inVpc);
    if (mistake) throw new BackendError(`forwardTo.${setting} ${mistake}.`);
    // Not in `prepare`: the secret is the user's, so what is wrong with it is stored as the event's reason.
    const forGate = (await this.gate.get())?.headers ?? {};
    const secrets = Object.values(forGate);
    const body = Buffer.from(json);
    const headers = {
      ...forGate,
      'content-type': 'application/json',
      'content-length': String(body.length),
      'accept-encoding': 'identity',
      'user-agent': 'goodvision-webhooks',
      ...signedHeaders(this.key, id, body, now()),
    };
    const timeout = Math.max(Math.floor(Math.min(settings.timeout, longestWait(deadline - now()))), 1);
    try {
      const answer = await post(url, headers, body, {
        timeout,
        maxBytes: setting === 'url' ? BYTES_READ : MAX_BODY_BYTES,
      });
      const failure = failureIn(answer, setting, secrets);
      if (failure) throw new BackendError(failure, delayOf(answer.headers['retry-after'] ?? '', now()));
      return read(answer, secrets);
    } catch (error) {
      // Either may have been changed in Secrets Manager since it was read.
      this.storedKey.forget();
      this.gate.forget();
      throw error;
    }
  }
}

function summaryIn(answer: Answer, secrets: readonly string[]): unknown {
  const { status, body, isWhole } = answer;
  if (status === 204) return undefined;
  if (body.length > MAX_BODY_BYTES) throw new BackendError("The backend's answer is over 256 KiB.");
  const summary = orRefusal(() => parseBody(body));
  if (!isRefusal(summary)) return parseExact(summary.text, summary.value);
  const problem = isWhole ? summary.message : 'body broke off or ran out of time';
  const fix = 'forwardTo.reconcileUrl must answer with the summary as uncompressed JSON, or with 204';
  throw new BackendError(
    `The backend answered ${status}, and its ${problem}. ${fix}. It said: ${startOf(answer, secrets) || 'nothing'}`,
  );
}

/** `Retry-After` is a number of seconds, or a date. */
function delayOf(retryAfter: string, now: number): number | undefined {
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  // Date.parse alone would take "-1" or "1.5" for a day in 2001.
  const date = retryAfter.endsWith(' GMT') ? Date.parse(retryAfter) : Number.NaN;
  return Number.isNaN(date) ? undefined : date - now;
}
