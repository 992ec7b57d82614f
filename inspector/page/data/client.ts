import type { ApiError, Reads, Writes } from '../../api';
import { queryString } from './query-string';
import { currentToken } from './token';

/** Why a request got no answer. `stopped` means that the inspector's own server did not reply. */
export class RequestError extends Error {
  constructor(
    readonly kind: ApiError['kind'] | 'stopped',
    message: string,
  ) {
    super(message);
  }
}

export function read<Name extends keyof Reads>(
  name: Name,
  query: Reads[Name]['query'],
  signal?: AbortSignal,
): Promise<Reads[Name]['answer']> {
  return request(name + queryString(query), { signal });
}

export function write<Name extends keyof Writes>(
  name: Name,
  body: Writes[Name]['body'],
): Promise<Writes[Name]['answer']> {
  return request(name, { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } });
}

async function request<Answer>(path: string, init: RequestInit): Promise<Answer> {
  const headers = { ...init.headers, authorization: `Bearer ${currentToken()}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
    throw new RequestError('stopped', 'The command that served this page does not answer.');
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body as Answer;
  const { kind = 'failed', message = `The server answered ${response.status}.` } = (body ?? {}) as Partial<ApiError>;
  throw new RequestError(kind, message);
}
