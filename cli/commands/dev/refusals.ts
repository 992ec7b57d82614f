// A refused delivery is stored nowhere, so `dev` keeps the latest from the receiver's log.
import { METRIC_DIMENSION } from '../../../core/telemetry';
import type { RefusedDelivery } from '../../../inspector/api';
import { logEntry } from './log-lines';

const MAX_KEPT = 50;

export class Refusals {
  /** Including those that are no longer kept. */
  count = 0;
  /** Newest first. */
  latest: readonly RefusedDelivery[] = [];

  constructor(private readonly receiverId: string) {}

  note(part: string, line: string): void {
    const entry = part === 'receiver' && line.includes('"refused"') ? logEntry(line) : undefined;
    if (entry?.outcome !== 'refused') return;
    // A line names its receiver as STACK/ID.
    if (String(entry[METRIC_DIMENSION]).replace(/^[^/]*\//, '') !== this.receiverId) return;
    const { status, code, reason, error, eventId } = entry as unknown as RefusedDelivery & { error?: string };
    const refusal = { at: new Date().toISOString(), status, code, reason: reason ?? error, eventId };
    this.latest = [refusal, ...this.latest].slice(0, MAX_KEPT);
    this.count++;
  }
}
