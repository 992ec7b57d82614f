// An HTTP request as a file: what `send --print` writes and `verify` reads.

import { UserError } from '../../core/errors';
import { kindOf, wrongKind } from '../../core/file-kind';
import { normalizeHeaders, type WebhookRequest } from '../../core/protocol/request';
import type { Outgoing } from '../../core/protocol/signer';

export function formatRequest(url: string, { headers, body }: Outgoing): Buffer {
  const { pathname, host } = new URL(url);
  const fields = Object.entries({ Host: host, 'Content-Length': body.length, ...headers });
  const head = [`POST ${pathname} HTTP/1.1`, ...fields.map(([name, value]) => `${name}: ${value}`), '', ''];
  return Buffer.concat([Buffer.from(head.join('\r\n')), body]);
}

export function parseRequest(path: string, bytes: Buffer): WebhookRequest {
  // As latin1, one character is one byte. An editor may have put a byte-order mark or blank lines first.
  const match = /^(?:\xef\xbb\xbf)?\s*((?:[^\r\n]*\S[ \t]*\r?\n)+)[ \t]*\r?\n/.exec(
    bytes.toString('latin1', 0, 64 * 1024),
  );
  const lines = match?.[1]?.split(/\r?\n/) ?? [];
  const fields = lines.flatMap((line): [string, string][] => {
    const [, name, value = ''] = /^([\w-]+):(.*)$/.exec(line) ?? [];
    return name ? [[name, value.trim()]] : [];
  });
  if (!match || fields.length === 0) {
    const kind = kindOf(bytes);
    // An event or other JSON is most likely a request's body, saved without its headers.
    if (kind && !['request', 'events', 'json'].includes(kind)) throw wrongKind(path, kind);
    throw new UserError(
      `${path} is not a saved HTTP request in UTF-8. It needs the headers, an empty line, and the body.${kind === 'events' ? ' To send the events in it, use gvhook send.' : ''}`,
    );
  }
  const headers = normalizeHeaders(fields);
  const body = bytes.subarray(match[0].length);
  // What follows Content-Length bytes, if it is only blank lines, is the editor's and not the sender's.
  const length = Number(headers['content-length'] ?? body.length);
  return { headers, body: body.subarray(length).toString().trim() === '' ? body.subarray(0, length) : body };
}
