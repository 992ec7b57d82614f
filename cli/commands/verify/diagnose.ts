// Runs the receiver's own checks on a saved request, and looks for the reason behind each failure.
import { type Keys, openBody, verifySignature, verifyToken } from '../../../core/protocol/authenticate';
import type { Json } from '../../../core/protocol/body';
import { answerChallenge, isChallenge } from '../../../core/protocol/challenge';
import { checkAgainstHeaders } from '../../../core/protocol/check-event';
import type { PerCredential } from '../../../core/protocol/credential-names';
import { credentialKey } from '../../../core/protocol/credentials';
import { AGENT_ACTION } from '../../../core/protocol/events';
import { parseExact, stringifyExact } from '../../../core/protocol/exact-json';
import { checkTimestamp, type DeliveryHeaders, readHeaders } from '../../../core/protocol/headers';
import { isRefusal, REFUSAL_STATUS, type RefusalCode } from '../../../core/protocol/refusal';
import { checkBodySize, type WebhookRequest } from '../../../core/protocol/request';
import { signatureMatches } from '../../../core/protocol/signature';

interface Evidence {
  readonly request: WebhookRequest;
  readonly credentials: PerCredential<string>;
  readonly encrypted: boolean;
  readonly arrivedAt: number;
  /** Checks the event's schema and scope, and throws a refusal if either is wrong. */
  checkEvent(event: Json): Promise<void> | void;
}

export interface StepResult {
  readonly step: number;
  readonly name: string;
  readonly ok: boolean;
  readonly status?: number;
  readonly code?: RefusalCode;
  readonly problem?: string;
  readonly cause?: string;
}

export async function diagnose(evidence: Evidence): Promise<StepResult[]> {
  const { request, credentials, encrypted, arrivedAt } = evidence;
  const results: StepResult[] = [];
  const step = async <T>(
    step: number,
    name: string,
    check: () => T | Promise<T>,
  ): Promise<{ value: T } | undefined> => {
    try {
      const value = await check();
      results.push({ step, name, ok: true });
      return { value };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const { code, message: problem } = error;
      results.push({
        step,
        name,
        ok: false,
        status: REFUSAL_STATUS[code],
        code,
        problem,
        cause: causeOf(code, evidence),
      });
      return undefined;
    }
  };
  const keys: Keys = {
    // Trimmed, as the receiver reads them.
    tryVersions: async (name, attempt) => attempt(credentialKey(name, credentials[name]?.trim() ?? '')) || undefined,
    refusalForMismatch: async (_name, refusal) => refusal,
  };

  if (!(await step(0, 'size', () => checkBodySize(request.body)))) return results;
  if (isChallenge(request)) {
    await step(1, 'challenge', () => answerChallenge(request.body));
    return results;
  }
  const headers = (await step(2, 'headers', () => readHeaders(request)))?.value;
  if (!headers) return results;
  // A saved request is usually old, so the later steps run whatever the clock says.
  await step(2, 'clock', () => checkTimestamp(headers.timestamp, arrivedAt));
  if (!(await step(3, 'signature', () => verifySignature(keys, headers, request.body)))) return results;
  const body = await step(5, 'body', () => openBody(keys, request.body, encrypted));
  const event = body && (await step(6, 'token', () => verifyToken(keys, body.value)));
  if (!event) return results;
  await step(7, 'event', async () => {
    if (headers.eventType !== AGENT_ACTION) await evidence.checkEvent(event.value);
    checkAgainstHeaders(event.value.value, headers);
  });
  return results;
}

function causeOf(code: RefusalCode, { request, credentials, encrypted, arrivedAt }: Evidence): string | undefined {
  if (code === 'invalid_signature') return signatureCause(readHeaders(request), request.body, credentials);
  if (code === 'stale_timestamp') {
    const { timestamp } = readHeaders(request);
    if (timestamp.length >= 13) return 'The clock: the timestamp looks like milliseconds, and must be seconds.';
    const seconds = Math.round(arrivedAt / 1000) - Number(timestamp);
    const gap = `${Math.abs(seconds)} s ${seconds > 0 ? 'before' : 'after'}`;
    return `The clock: it was signed ${gap} it arrived. If it only was saved earlier, add --at ${timestamp}.`;
  }
  if (code === 'wrong_encryption_mode') {
    const modes = encrypted ? 'plaintext, and the receiver encrypted' : 'encrypted, and the receiver plaintext';
    return `Wrong mode: the body is ${modes}. The Console and the encrypted prop (here, --encrypted) must agree.`;
  }
  if (code === 'decryption_failed') return 'The Encrypt Key is not the one that GoodVision used.';
  if (code === 'invalid_token')
    return "The Verification Token is not the one that GoodVision sent. A challenge's token is another value.";
  return undefined;
}

/** Undoes each usual accident in turn, to see which one makes the signature match. */
function signatureCause(headers: DeliveryHeaders, body: Buffer, credentials: PerCredential<string>): string {
  const secret = credentials['signing-secret'] ?? '';
  const matches = (text: string, key = secret.trim()): boolean =>
    signatureMatches(credentialKey('signing-secret', key), headers, Buffer.from(text));
  const text = body.toString();
  const endings = (start: string, ends = ['', '\n']): string[] => ends.map((end) => start.trimEnd() + end);
  const changed = (how: string): string => `The body was changed after it was signed: ${how}.`;

  if (matches(`${text}\n`)) return changed('its last line feed was lost');
  if (endings(text).some((each) => matches(each))) return changed('white space was added at its end');
  const otherLineEnds = [
    ...endings(text.replaceAll('\r\n', '\n')),
    ...endings(text.replace(/\r?\n/g, '\r\n'), ['', '\r\n']),
  ];
  if (otherLineEnds.some((each) => matches(each))) return changed('its line ends were converted (CRLF and LF)');
  if (reformattings(text).some((each) => endings(each).some((ended) => matches(ended)))) {
    return changed('its JSON was reformatted. Keep the raw bytes');
  }
  const padded = [
    secret,
    ...[' ', '\n', '\r\n', '\t'].flatMap((space) => [secret.trim() + space, space + secret.trim()]),
  ];
  if (padded.some((key) => matches(text, key))) return 'The sender signed with a space or line end in the secret.';
  return 'The HMAC Secret is not the one that signed this, or the body, timestamp or nonce was changed.';
}

function reformattings(text: string): string[] {
  try {
    JSON.parse(text);
    return [0, 2, 4].map((indent) => stringifyExact(parseExact(text), indent));
  } catch {
    return [];
  }
}
