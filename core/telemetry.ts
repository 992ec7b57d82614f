// One JSON line on standard output is both the log and, in CloudWatch's embedded metric format, the metrics.
import { ENV } from './settings';

export const METRIC_NAMESPACE = 'GoodVisionWebhooks';
export const METRIC_DIMENSION = 'Receiver';

const METRIC_UNIT = {
  Accepted: 'Count',
  Duplicates: 'Count',
  Refused: 'Count',
  Unauthorized: 'Count',
  ServerErrors: 'Count',
  Quarantined: 'Count',
  Dropped: 'Count',
  SecretMismatches: 'Count',
  PreviousSecretUsed: 'Count',
  Processed: 'Count',
  ProcessingDelay: 'Milliseconds',
  HandlerErrors: 'Count',
  SkippedReactions: 'Count',
  Contradictions: 'Count',
  Lapsed: 'Count',
  PauseOverdue: 'Count',
  OverdueGaps: 'Count',
  PublishErrors: 'Count',
  Sweeps: 'Count',
  FailedEvents: 'Count',
  OldestDueAge: 'Seconds',
  FailingFor: 'Seconds',
  QuietFor: 'Seconds',
} as const;

export type MetricName = keyof typeof METRIC_UNIT;
export type Metrics = Partial<Record<MetricName, number>>;

export type Report = (message: string, fields: object, metrics?: Metrics) => void;

export const report: Report = (message, fields, metrics = {}) => {
  const names = Object.keys(metrics) as MetricName[];
  const directive = {
    Namespace: METRIC_NAMESPACE,
    Dimensions: [[METRIC_DIMENSION]],
    Metrics: names.map((name) => ({ Name: name, Unit: METRIC_UNIT[name] })),
  };
  const _aws = names.length > 0 ? { Timestamp: Date.now(), CloudWatchMetrics: [directive] } : undefined;
  const line = { message, ...fields, [METRIC_DIMENSION]: process.env[ENV.name], ...metrics, _aws };
  process.stdout.write(`${JSON.stringify(line)}\n`);
};
