import { Refusal } from './refusal';
import { checkBodySize, type WebhookRequest } from './request';

export const CHALLENGE_HEADER = 'X-GV-Webhook-Verification';
export const CHALLENGE_TYPE = 'url_verification';
const MAX_ANSWER_BYTES = 64 * 1024;

export function isChallenge({ headers }: WebhookRequest): boolean {
  return headers[CHALLENGE_HEADER.toLowerCase()] === CHALLENGE_TYPE;
}

/** The JSON that echoes a challenge. It needs no secret: the Console sends it before any exists. */
export function answerChallenge(body: Buffer): string {
  checkBodySize(body);
  const { type, challenge } = parseChallenge(body);
  if (type !== CHALLENGE_TYPE) throw new Refusal('invalid_challenge', 'type', `must be ${CHALLENGE_TYPE}`);
  if (typeof challenge !== 'string') throw new Refusal('invalid_challenge', 'challenge', 'must be a string');
  const answer = JSON.stringify({ challenge });
  if (Buffer.byteLength(answer) > MAX_ANSWER_BYTES) {
    throw new Refusal('invalid_challenge', 'challenge', 'would make an answer over 64 KiB');
  }
  return answer;
}

function parseChallenge(body: Buffer): Record<string, unknown> {
  try {
    return JSON.parse(body.toString()) ?? {};
  } catch {
    throw new Refusal('invalid_challenge', 'body', 'is not JSON');
  }
}
