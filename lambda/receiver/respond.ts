// The one place where an outcome becomes an HTTP answer, a log line and metrics.

import type { GatewayResult } from '../../core/aws/api-gateway';
import { isAwsCallError, loggable } from '../../core/errors';
import { isRefusal, REFUSAL_STATUS } from '../../core/protocol/refusal';
import { type Metrics, report } from '../../core/telemetry';
import { toResult } from './gateway';
import type { Success, Trace } from './outcome';

export function acknowledge({ outcome, body }: Success, trace: Trace): GatewayResult {
  const status = body === undefined ? 204 : 200;
  log(status, outcome, trace, { Accepted: outcome === 'accepted', Duplicates: outcome === 'duplicate' });
  return toResult(status, body);
}

export function refuse(error: unknown, trace: Trace): GatewayResult {
  const failureCode = isAwsCallError(error) ? 'store_unavailable' : 'internal_error';
  const code = isRefusal(error) ? error.code : failureCode;
  const status = REFUSAL_STATUS[code];
  const cause = isRefusal(error) ? { reason: `${firstTwoLevels(error.field)} ${error.problem}` } : loggable(error);
  const Refused = status < 500;
  const Dropped = trace.dropped;
  const SecretMismatches = code === 'secret_unproved' || (code === 'invalid_signature' && trace.plausibleSignature);
  const counts = { Refused, Dropped, SecretMismatches, Unauthorized: status === 401, ServerErrors: !Refused };
  const details = { ...trace, code, ...cause };
  log(status, 'refused', details, counts);
  return toResult(status, JSON.stringify({ error: code }));
}

/** Shortens a field's path for the log, since deeper keys may be customer data. The quarantine keeps the full path. */
function firstTwoLevels(field: string): string {
  return field.replace(/^([^.]*\.[^.]*\.).*/s, '$1…');
}

function log(status: number, outcome: string, trace: Trace, counts: Partial<Record<keyof Metrics, boolean>>): void {
  const all = { ...counts, Quarantined: trace.quarantined, PreviousSecretUsed: trace.previousSecret };
  const counted = Object.entries(all).filter(([, happened]) => happened);
  report('delivery', { status, outcome, ...trace }, Object.fromEntries(counted.map(([name]) => [name, 1])));
}
