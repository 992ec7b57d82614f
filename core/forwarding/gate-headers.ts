// The headers in `forwardTo.headersSecret`, for a gate in front of the backend. No message quotes the secret, not even a
// header's name, since a token may have been pasted in its place.
import { isDenial } from '../aws/explain-error';
import { isAwsCallError } from '../errors';
import { describeFailure, type Finding } from '../probe';
import { isObject, type JsonObject } from '../protocol/exact-json';
import { BackendError } from './post';

export interface GateHeaders {
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  /** The names in the secret that are among `RESERVED`. */
  readonly ignored: readonly string[];
}

/** Those that we send, and those that frame or route a request. */
const RESERVED = [
  ...['webhook-id', 'webhook-timestamp', 'webhook-signature', 'user-agent', 'accept-encoding'],
  ...['content-type', 'content-length', 'content-encoding', 'transfer-encoding', 'te', 'trailer'],
  ...['host', 'connection', 'proxy-connection', 'keep-alive', 'upgrade', 'expect'],
];

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~]+$/;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/gs;

const STORE_THEM = 'Store the headers in it as a JSON object, such as {"X-Gate-Token": "..."}. No deploy is needed.';
const CHECK_ACCESS =
  "Check its name or full ARN, and that it is in the stack's region. If it has a KMS key of its own, give that as its encryptionKey.";

class GateHeadersError extends BackendError {
  constructor(
    readonly problem: string,
    readonly fix = STORE_THEM,
  ) {
    super(`forwardTo.headersSecret cannot be used: ${problem}. ${fix}`);
  }
}

/** `read` gives undefined if the secret is missing or has no text. */
export async function readGateHeaders(read: () => Promise<string | undefined>): Promise<GateHeaders> {
  const text = await read().catch((error: unknown) => {
    const isRefused = isAwsCallError(error) && (isDenial(error) || error.concernsKey);
    throw new GateHeadersError(
      describeFailure(error),
      isRefused ? CHECK_ACCESS : 'Check that the processor can read it.',
    );
  });
  if (text === undefined)
    throw new GateHeadersError(
      'there is no such secret, or it holds no text',
      `Check its name or full ARN, and that it is in the stack's region. ${STORE_THEM}`,
    );
  const entries = Object.entries(parseObject(text)).map(checkHeader);
  if (new Map(entries).size < entries.length) throw new GateHeadersError('it names a header twice');
  return {
    headers: Object.fromEntries(entries.filter(([name]) => !RESERVED.includes(name))),
    ignored: entries.map(([name]) => name).filter((name) => RESERVED.includes(name)),
  };
}

/** For `gvhook doctor`. Nothing is sent to the backend. */
export async function probeGateHeaders(read: () => Promise<GateHeaders>): Promise<Finding> {
  const target = 'headers-secret';
  try {
    const { ignored } = await read();
    if (ignored.length === 0) return { target };
    const warning = `forwardTo.headersSecret cannot set ${ignored.join(', ')}. Its other headers are sent.`;
    return { target, warning, fix: 'take those out of the secret' };
  } catch (error) {
    const { problem, fix } = error as GateHeadersError;
    return { target, problem, fix };
  }
}

function parseObject(text: string): JsonObject {
  // A token that is pasted between the quotes may bring a line end along, which JSON does not allow there.
  const escaped = text.replace(JSON_STRING, (quoted) =>
    quoted.replace(/[\t\r\n]/g, (space) => JSON.stringify(space).slice(1, -1)),
  );
  try {
    const parsed: unknown = JSON.parse(escaped.trim());
    if (isObject(parsed)) return parsed;
  } catch {
    // Reported below, without the parser's message, which would quote the secret.
  }
  throw new GateHeadersError('it is not a JSON object');
}

function checkHeader([name, value]: [string, unknown], at: number): [name: string, value: string] {
  const mistake = (what: string): Error => new GateHeadersError(`header ${at + 1} in it ${what}`);
  if (!HEADER_NAME.test(name.trim())) throw mistake('has a name with a space, a colon or the like');
  if (typeof value !== 'string') throw mistake('has a value that is not text in quotes');
  if (!value.trim()) throw mistake('has an empty value');
  if (!HEADER_VALUE.test(value.trim()))
    throw mistake('has a line break, or a character outside ASCII, inside its value');
  return [name.trim().toLowerCase(), value.trim()];
}
