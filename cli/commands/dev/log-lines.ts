import { isObject, type JsonObject } from '../../../core/protocol/exact-json';
import { METRIC_DIMENSION } from '../../../core/telemetry';

/** A line of a function's output as `gvhook dev` shows it. Undefined for a sweep, of which there is one a second. */
export function describeLog(part: string, line: string, asJson = false): string | undefined {
  const entry = ours(line);
  if (asJson) return JSON.stringify({ function: part, ...(entry ?? { message: 'output', text: line }) });
  if (!entry) return `${part}: ${line}`;
  const { message, status, outcome, eventId, code, reason, error, frames } = entry;
  if (message === 'sweep') return undefined;
  const what = message === 'delivery' ? `${status} ${code ?? outcome}` : (outcome ?? message);
  const hint = error && eventId && message !== 'delivery' && `(the message: gvhook events show ${eventId})`;
  const words = [eventId, reason, error, [frames].flat()[0], hint];
  return `${new Date().toTimeString().slice(0, 8)} ${part.padEnd(9)} ${[what, ...words].filter(Boolean).join(' ')}`;
}

function ours(line: string): JsonObject | undefined {
  try {
    const entry: unknown = JSON.parse(line);
    return isObject(entry) && METRIC_DIMENSION in entry ? entry : undefined;
  } catch {
    return undefined;
  }
}
