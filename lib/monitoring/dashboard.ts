import { type Alarm, AlarmStatusWidget, Dashboard, GraphWidget, type IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import type { MetricName } from '../../core/telemetry';
import type { Endpoint } from '../api/endpoint';
import type { Functions } from '../functions/functions';
import type { Queues } from '../storage/storage';
import { ownMetric } from './metrics';

export function createDashboard(
  scope: Construct,
  alarms: readonly Alarm[],
  { receiver, processor, queue, retries, deadLetters, throttled }: Functions & Queues & Endpoint,
): Dashboard {
  const sums = (...names: MetricName[]): IMetric[] => names.map((name) => ownMetric(scope, name));
  const graph = (title: string, left: IMetric[], right?: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, right, width: 8 });
  const peak = { statistic: 'Maximum' };
  const p99 = { statistic: 'p99' };
  const widgets = [
    [new AlarmStatusWidget({ title: 'Alarms', alarms: [...alarms], width: 24, height: 3 })],
    [
      graph('Deliveries', sums('Accepted', 'Duplicates', 'PreviousSecretUsed')),
      graph('Refusals', [
        ...sums('Refused', 'Unauthorized', 'SecretMismatches', 'Quarantined', 'Dropped', 'ServerErrors'),
        ...(throttled ? [throttled] : []),
      ]),
      graph(
        'Time to acknowledge, and to process (p99)',
        [receiver.metricDuration(p99)],
        [ownMetric(scope, 'ProcessingDelay', p99)],
      ),
    ],
    [
      graph(
        'Processing',
        [...sums('Processed', 'HandlerErrors'), processor.metricErrors()],
        [ownMetric(scope, 'FailingFor', peak)],
      ),
      graph('Waiting for an operator', [
        ownMetric(scope, 'FailedEvents', peak),
        ...sums('OverdueGaps', 'SkippedReactions', 'Contradictions'),
      ]),
      graph(
        'Backlog',
        [queue, retries, deadLetters].map((each) => each.metricApproximateNumberOfMessagesVisible()),
        [ownMetric(scope, 'OldestDueAge', peak)],
      ),
    ],
  ];
  return new Dashboard(scope, 'Dashboard', { widgets });
}
