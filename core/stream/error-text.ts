// What user code threw, as the text that is stored on the event's row.
import { inspect, types } from 'node:util';

const MAX_LENGTH = 2000;
/** Of an error that has causes, so that a long message leaves them room. */
const MAX_WRAPPER_LENGTH = 500;
const MAX_ERRORS = 12;
const MAX_MEMBERS = 5;

/** `fetch` says only "fetch failed": the reason is in its `cause`, and there in an AggregateError's members. */
export function errorText(thrown: unknown): string {
  const seen = new Set<unknown>();

  function describe(error: unknown): string {
    if (seen.has(error)) return '(the same error)';
    if (seen.size >= MAX_ERRORS) return '(and more)';
    seen.add(error);
    if (!isError(error)) return attempt(() => inspect(error)) ?? UNREADABLE;
    const members = attempt(() => listMembers(error)) ?? '';
    const cause = attempt(() => error.cause);
    const rest = members + (cause === undefined ? '' : `; caused by ${describe(cause)}`);
    return headline(error).slice(0, rest ? MAX_WRAPPER_LENGTH : MAX_LENGTH) + rest;
  }

  function listMembers({ errors }: Error & { errors?: unknown }): string {
    if (!Array.isArray(errors) || errors.length === 0) return '';
    const shown = errors.slice(0, MAX_MEMBERS).map((member) => describe(member).slice(0, MAX_WRAPPER_LENGTH));
    return ` [${shown.join('; ')}${errors.length > MAX_MEMBERS ? `; and ${errors.length - MAX_MEMBERS} more` : ''}]`;
  }

  return describe(thrown).slice(0, MAX_LENGTH).toWellFormed();
}

const UNREADABLE = '(unreadable)';

function isError(value: unknown): value is Error {
  return types.isNativeError(value) || attempt(() => value instanceof Error) === true;
}

function headline(error: Error & { code?: unknown }): string {
  const name = attempt(() => String(error.name)) ?? 'Error';
  const message = attempt(() => String(error.message)) ?? UNREADABLE;
  const code = attempt(() => String(error.code ?? ''));
  return `${name}${code && !message.includes(code) ? ` (${code})` : ''}${message && `: ${message}`}`;
}

/** Any property may be a getter that throws. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
