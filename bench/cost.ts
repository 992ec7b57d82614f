// Dollars from counted usage, at us-east-1's prices with no free tier. docs/performance.md states the assumptions.
const PER_MILLION = { api: 1, invocation: 0.2, write: 0.625, read: 0.125, fifo: 0.5, schedule: 1 };
const PER_MONTH = { secret: 0.4, alarm: 0.1, metric: 0.3, dashboard: 3 };
const GB_SECOND = 0.0000133334;

/** Not measured: what a call to an AWS service in the same region is assumed to take, with our own CPU. */
const SECONDS_PER_CALL = 0.012;
const SWEEPS_PER_MONTH = 30 * 24 * 60;

const sum = (parts) => Object.values(parts).reduce((total, part) => total + part, 0);
const withTotal = (parts) => ({ ...parts, Total: sum(parts) });

/** `requests` is how many HTTP requests came for each event. */
export function perMillionEvents({ calls, writeUnits, readUnits }, requests) {
  const rings = calls['sqs:SendMessage'];
  const receiverCalls = 3 * requests;
  const processorCalls = Math.max(0, sum(calls) - receiverCalls);
  return withTotal({
    'API Gateway': requests * PER_MILLION.api,
    Lambda:
      (requests + rings) * PER_MILLION.invocation +
      (receiverCalls + processorCalls / 2) * SECONDS_PER_CALL * GB_SECOND * 1e6,
    DynamoDB: writeUnits * PER_MILLION.write + readUnits * PER_MILLION.read,
    // A send, a receive and a delete.
    SQS: 3 * rings * PER_MILLION.fifo,
  });
}

export function perIdleMonth() {
  const sweep = PER_MILLION.schedule + PER_MILLION.invocation + PER_MILLION.fifo + 17 * 0.5 * PER_MILLION.read;
  // Lambda keeps about five long polls of 20 s open on an empty queue.
  const emptyPolls = 5 * 3 * SWEEPS_PER_MONTH * PER_MILLION.fifo;
  return withTotal({
    Dashboard: PER_MONTH.dashboard,
    Alarms: 11 * PER_MONTH.alarm,
    Metrics: 3 * PER_MONTH.metric,
    Secrets: 2 * PER_MONTH.secret,
    'Sweeps and polls': (SWEEPS_PER_MONTH * sweep + emptyPolls) / 1e6 + SWEEPS_PER_MONTH * 0.5 * 0.1 * GB_SECOND,
  });
}
