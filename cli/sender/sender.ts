// GoodVision's side of the wire.
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHALLENGE_HEADER, CHALLENGE_TYPE } from '../../core/protocol/challenge';
import { uniqueId } from '../../core/protocol/example';
import { COMMON_HEADERS, type Outgoing } from '../../core/protocol/signer';

export const MAX_ATTEMPTS = 8;
const TIMEOUT = 20_000;

export interface Reply {
  /** 0 when no answer came. */
  readonly status: number;
  /** The body, or the network's error. */
  readonly text: string;
  readonly milliseconds: number;
  readonly attempts: number;
}

export function challengeRequest(challenge: string): Outgoing {
  return {
    headers: { ...COMMON_HEADERS, [CHALLENGE_HEADER]: CHALLENGE_TYPE },
    body: Buffer.from(JSON.stringify({ type: CHALLENGE_TYPE, challenge, token: uniqueId('token_') })),
  };
}

/** Tests the connection as the Console does. `problem` says why the Console would not accept the answer. */
export async function challenge(url: string): Promise<Omit<Reply, 'text'> & { readonly problem?: string }> {
  const value = uniqueId('challenge_');
  const { text, ...reply } = await post(url, challengeRequest(value));
  if (reply.status === 0) return { ...reply, problem: `got no answer (${text})` };
  if (!isSuccess(reply)) return { ...reply, problem: `was answered ${reply.status}` };
  if (text.replace(/\s/g, '') !== JSON.stringify({ challenge: value })) return { ...reply, problem: 'was not echoed' };
  return reply.milliseconds > 1000 ? { ...reply, problem: 'took more than 1 s' } : reply;
}

export function isSuccess({ status }: Pick<Reply, 'status'>): boolean {
  return status >= 200 && status < 300;
}

/** Sends until an answer that GoodVision would not retry. */
export async function deliver(url: string, request: () => Outgoing, maxAttempts: number): Promise<Reply> {
  for (let attempts = 1; ; attempts++) {
    const reply = await post(url, request());
    const retried = [0, 408, 425, 429].includes(reply.status) || reply.status >= 500;
    if (!retried || attempts >= maxAttempts) return { ...reply, attempts };
    await sleep(100 * 2 ** (attempts - 1));
  }
}

async function post(url: string, { headers, body }: Outgoing): Promise<Reply> {
  const startedAt = performance.now();
  const exchange = new Promise<http.IncomingMessage>((resolve, reject) => {
    const options = { method: 'POST', headers, signal: AbortSignal.timeout(TIMEOUT) };
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
  const answer = await exchange
    .then(async (response) => ({ status: response.statusCode ?? 0, text: await text(response) }))
    .catch((error: NodeJS.ErrnoException) => ({ status: 0, text: error.code ?? error.message }));
  return { ...answer, milliseconds: Math.round(performance.now() - startedAt), attempts: 1 };
}
