// Dollars from counted usage, at us-east-1's prices with no free tier. docs/performance.md states the assumptions.
import { partOf, resourcesOf } from '../local/assembly/template';

const PER_MILLION = {
  api: 1,
  invocation: 0.2,
  write: 0.625,
  read: 0.125,
  fifo: 0.5,
  standard: 0.4,
  schedule: 1,
  secretCall: 5,
};
const PER_MONTH = { secret: 0.4, alarmMetric: 0.1, metric: 0.3, dashboard: 3 };
const GB_SECOND = 0.0000133334;
const MINUTES_PER_MONTH = 30 * 24 * 60;

/** Not measured: what a round of calls to AWS in the same region is assumed to take, with our own CPU. */
const SECONDS_PER_ROUND = 0.012;
/** For an event that is in order. Calls that are made side by side are one round. */
const ROUNDS = { receiver: 3, processor: 5 };
/** Assumed for each function's cold start, beside its calls. It is over twice what `npm run bench` finds. */
const COLD_SECONDS = 0.25;
const SWEEP_SECONDS = 0.1;
/** Accepted, Processed and ProcessingDelay. */
const METRICS_OF_TRAFFIC = 3;

const sum = (parts) => Object.values(parts).reduce((total, part) => total + part, 0);
const withTotal = (parts) => ({ ...parts, Total: sum(parts) });
/** For a million times this usage. */
export const dynamoDb = ({ writeUnits = 0, readUnits }) =>
  writeUnits * PER_MILLION.write + readUnits * PER_MILLION.read;

export class Costs {
  private readonly resources;

  /** `sweep` is the usage of one idle sweep, and the number of metrics that it reports. */
  constructor(
    template,
    private readonly sweep,
  ) {
    this.resources = resourcesOf(template).map(([, resource]) => resource);
  }

  /** Spread over a month, on one warm instance. `requests` is how many HTTP requests came for each event. */
  perMillionEvents(usage, requests) {
    const rings = usage.calls['sqs:SendMessage'];
    const seconds = (rounds) => rounds * SECONDS_PER_ROUND * 1e6;
    return withTotal({
      'API Gateway': requests * PER_MILLION.api,
      Lambda:
        (requests + rings) * PER_MILLION.invocation +
        this.running('receiver', seconds(ROUNDS.receiver * requests)) +
        this.running('processor', seconds(ROUNDS.processor * rings)),
      // At this rate, each request also reads the change window's row.
      DynamoDB: dynamoDb(usage) + requests * PER_MILLION.read,
      // A send, a receive and a delete.
      SQS: 3 * rings * PER_MILLION.fifo,
      // Each secret is read once a minute.
      'Secrets Manager': (this.secrets * MINUTES_PER_MONTH * PER_MILLION.secretCall) / 1e6,
    });
  }

  perIdleMonth() {
    const sweep =
      PER_MILLION.schedule + PER_MILLION.invocation + PER_MILLION.fifo + PER_MILLION.standard + dynamoDb(this.sweep);
    // Lambda keeps about five long polls of 20 s open on each empty queue.
    const emptyPolls = 5 * 3 * (PER_MILLION.fifo + PER_MILLION.standard);
    const alarmMetrics = this.ofType('AWS::CloudWatch::Alarm').map(
      ({ Properties }) => Properties.Metrics?.filter(({ MetricStat }) => MetricStat).length ?? 1,
    );
    return withTotal({
      Dashboard: this.ofType('AWS::CloudWatch::Dashboard').length * PER_MONTH.dashboard,
      Alarms: sum(alarmMetrics) * PER_MONTH.alarmMetric,
      Metrics: this.sweep.metrics * PER_MONTH.metric,
      Secrets: this.secrets * PER_MONTH.secret,
      'Sweeps and polls': MINUTES_PER_MONTH * ((sweep + emptyPolls) / 1e6 + this.running('sweeper', SWEEP_SECONDS)),
    });
  }

  /** Each event finds both functions cold, and so reads every secret. */
  perSparseMonth(usage, events) {
    const { Total, 'Secrets Manager': whenWarm } = this.perMillionEvents(usage, 1);
    return withTotal({
      'An idle month': this.perIdleMonth().Total,
      'The metrics of traffic': METRICS_OF_TRAFFIC * PER_MONTH.metric,
      'The events': (events * (Total - whenWarm)) / 1e6,
      'Their cold starts': events * (this.running('receiver', COLD_SECONDS) + this.running('processor', COLD_SECONDS)),
      'Their secrets': (events * this.secrets * PER_MILLION.secretCall) / 1e6,
    });
  }

  private get secrets() {
    return this.ofType('AWS::SecretsManager::Secret').length;
  }

  private ofType(type) {
    return this.resources.filter(({ Type }) => Type === type);
  }

  private running(part, seconds) {
    const { Properties } = this.resources.find((resource) => partOf(resource)?.part === part);
    return (seconds * Properties.MemorySize * GB_SECOND) / 1024;
  }
}
