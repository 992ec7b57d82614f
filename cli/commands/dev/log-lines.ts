import { isObject, type JsonObject } from '../../../core/protocol/exact-json';
import { METRIC_DIMENSION } from '../../../core/telemetry';
import type { Thrown } from '../../../local/functions/thrown';

/** A line of a function's output as `gvhook dev` shows it. Nothing for a sweep, of which there is one a second. */
export function describeLog(part: string, line: string, asJson = false): string[] {
  const entry = logEntry(line);
  if (asJson) return [JSON.stringify({ function: part, ...(entry ?? { message: 'output', text: line }) })];
  if (!entry) return [`${part}: ${line}`];
  const { message, status, outcome, eventId, code, reason, error, frames } = entry;
  if (message === 'sweep') return [];
  const start = `${new Date().toTimeString().slice(0, 8)} ${part.padEnd(9)}`;
  if (message === 'thrown') {
    const thrown = entry as unknown as Thrown;
    const [first, ...rest] = String(thrown.text).split('\n');
    return [`${start} threw ${first}`, ...rest.concat(thrown.frames ?? []).map((each) => `    ${each}`)];
  }
  const what = message === 'delivery' ? `${status} ${code ?? outcome}` : (outcome ?? message);
  const words = [what, eventId, reason, error, part === 'processor' || part === 'callbacks' ? '' : [frames].flat()[0]];
  return [`${start} ${words.filter(Boolean).join(' ')}`];
}

/** Undefined for a line that is not one of ours. */
export function logEntry(line: string): JsonObject | undefined {
  try {
    const entry: unknown = JSON.parse(line);
    return isObject(entry) && (METRIC_DIMENSION in entry || entry.message === 'thrown') ? entry : undefined;
  } catch {
    return undefined;
  }
}
