// Judges a backend's answer, and words the reason that is stored when it is a failure.
import { hideEchoes } from './hide-echoes';
import type { Answer } from './post';

/** The `forwardTo` setting whose URL was called. The URL itself is never stored, since it may hold a token. */
export type UrlSetting = 'url' | 'reconcileUrl';

const CHARACTERS_KEPT = 500;
/** How much of a body is looked at. A page's title and first words may follow a long head. */
export const BYTES_READ: number = 32 * 1024;
const MAX_UNPACKED_BYTES = 4 * 1024 * 1024;

const GATE_ADVICE = 'If a gate wants headers, forwardTo.headersSecret must hold the current ones.';

const DOCUMENT_TAG = /<(!doctype\s+html|html|head|body)[\s>]/i;
/** An element that shows no text, a comment, or a tag. The last one may be cut short. */
const MARKUP = /<(script|style)\b.*?(<\/\1>|$)|<!--.*?(-->|$)|<[^>]*(>|$)/gis;

/** Why the answer commits nothing, with none of `secrets` in it. Undefined for a 2xx that is not a web page. */
export function failureIn(answer: Answer, setting: UrlSetting, secrets: readonly string[]): string | undefined {
  const { status } = answer;
  const text = textOf(answer);
  const page = isPage(answer, text);
  const isSuccess = status >= 200 && status < 300;
  if (isSuccess && !page) return undefined;

  const what = `${status}${redirectOf(answer, secrets)}${page ? ' with an HTML page' : ''}`;
  const advice = isSuccess
    ? `A catch-all or a sign-in page may have taken the request. Check the path in forwardTo.${setting}, and have that route answer ${setting === 'url' ? '204' : 'JSON or 204'}. ${GATE_ADVICE}`
    : adviceFor(status, `forwardTo.${setting}`);
  const said = quoted(page ? wordsOf(text) : text, secrets);
  if (!advice) return `The backend answered ${what}${said ? `: ${said}` : ', and gave no reason. Look in its log.'}`;
  return `The backend answered ${what}. ${advice}${said && ` It said: ${said}`}`;
}

export function startOf(answer: Answer, secrets: readonly string[]): string {
  return quoted(textOf(answer), secrets);
}

/** All of the backend's own words that a reason holds come through here. */
function quoted(text: string, secrets: readonly string[]): string {
  return hideEchoes(text, secrets).slice(0, CHARACTERS_KEPT);
}

/** Many frameworks label every string `text/html`, so that label counts only on a long body that is not JSON. */
function isPage({ headers, isWhole }: Answer, text: string): boolean {
  if (/^\s*[[{"]/.test(text)) return false;
  const isLong = !isWhole || text.length > CHARACTERS_KEPT;
  return DOCUMENT_TAG.test(text) || (isLong && /^text\/html/i.test(headers['content-type'] ?? ''));
}

function wordsOf(page: string): string {
  return page.replace(MARKUP, ' ').replace(/\s+/g, ' ').trim();
}

function redirectOf({ status, headers: { location = '' } }: Answer, secrets: readonly string[]): string {
  if (status < 300 || status >= 400) return '';
  // A user, a query or a fragment may hold a token.
  const target = quoted(location.replace(/[?#].*/, '').replace(/\/\/[^/]*@/, '//'), secrets);
  return `, a redirect, which is not followed${target ? `, to ${target}` : ''}`;
}

function adviceFor(status: number, setting: string): string | undefined {
  if (status >= 300 && status < 400)
    return `Put the final URL in ${setting}, and let that route through any sign-in. ${GATE_ADVICE}`;
  if (status === 401 || status === 403)
    return `Check that it verifies the raw body with the key from gvhook forwarding secret, and that no sign-in, CSRF check or firewall guards the route. ${GATE_ADVICE}`;
  if (status === 404 || status === 405) return `Check that ${setting} names a route that takes a POST.`;
  return status === 413 ? 'Let the route take a body of 1 MiB.' : undefined;
}

function textOf(answer: Answer): string {
  return unpacked(answer).toString('utf8', 0, BYTES_READ);
}

/** We ask for no compression, but a static host sends a file as it was uploaded. */
function unpacked({ headers, body }: Answer): Buffer {
  const encoding = headers['content-encoding']?.toLowerCase();
  if (!encoding) return body;
  const { brotliDecompressSync, unzipSync, constants } = process.getBuiltinModule('node:zlib');
  // With these flush modes, a body that is cut short gives what it has.
  try {
    return encoding === 'br'
      ? brotliDecompressSync(body, {
          maxOutputLength: MAX_UNPACKED_BYTES,
          finishFlush: constants.BROTLI_OPERATION_FLUSH,
        })
      : unzipSync(body, { maxOutputLength: MAX_UNPACKED_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    // It is too large or in another encoding, so it is judged as it came.
    return body;
  }
}
