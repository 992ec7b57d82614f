import { Annotations, AspectPriority, Aspects, Duration } from 'aws-cdk-lib';
import {
  Alarm,
  type AlarmProps,
  type CfnAlarm,
  ComparisonOperator,
  MathExpression,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Endpoint } from '../api/endpoint';
import type { WebhookReceiverProps } from '../props';
import { ownMetric } from './metrics';

/** Unless it says otherwise, an alarm goes off when its metric is 1 or more in one period. */
interface AlarmSpec extends Partial<AlarmProps> {
  /** A heading in docs/operating.md. */
  readonly runbook: string;
  readonly meaning: string;
}

export interface Watched {
  readonly endpoint: Endpoint;
  readonly receiver: IFunction;
  readonly deadLetters: IQueue;
}

export function createAlarms(scope: Construct, props: WebhookReceiverProps, watched: Watched): Alarm[] {
  const alarms = Object.entries(specs(scope, props, watched)).flatMap(
    ([id, { runbook, meaning, metric, ...options }]) => {
      if (!metric) return [];
      const alarm = new Alarm(scope, `${id}Alarm`, {
        alarmDescription: `${meaning} Runbook: "${runbook}" in docs/operating.md of goodvision-webhooks.`,
        metric,
        threshold: 1,
        evaluationPeriods: 1,
        treatMissingData: TreatMissingData.NOT_BREACHING,
        ...options,
      });
      if (props.alarmTopic) alarm.addAlarmAction(new SnsAction(props.alarmTopic));
      return alarm;
    },
  );
  if (props.environment === 'production') warnIfNoAlarmActions(scope, alarms);
  return alarms;
}

function specs(scope: Construct, { eventBus }: WebhookReceiverProps, watched: Watched): Record<string, AlarmSpec> {
  const { endpoint, receiver, deadLetters } = watched;
  const sustained = { evaluationPeriods: 3, datapointsToAlarm: 2 };
  const receiverErrors = new MathExpression({
    label: '5xx',
    expression: 'FILL(answered, 0) + FILL(crashed, 0) + FILL(throttled, 0)',
    usingMetrics: {
      answered: ownMetric(scope, 'ServerErrors'),
      crashed: receiver.metricErrors(),
      throttled: receiver.metricThrottles(),
    },
  });
  return {
    FailedEvents: {
      runbook: 'Failed events',
      meaning: 'A handler failed for the whole of retryFor, and later versions of its subscription are waiting.',
      metric: ownMetric(scope, 'FailedEvents', { statistic: 'Maximum' }),
    },
    SkippedReaction: {
      runbook: 'Skipped reaction',
      meaning: 'An event came after a later version, so its handler did not run.',
      metric: ownMetric(scope, 'SkippedReactions'),
    },
    Contradiction: {
      runbook: 'Contradiction',
      meaning: "An event and its subscription's stored state cannot both be right.",
      metric: ownMetric(scope, 'Contradictions'),
    },
    OverdueGap: {
      runbook: 'Overdue gap',
      meaning: 'A version has not arrived within gapWindow, and later ones are held.',
      // An open gap is counted again every five or six minutes.
      metric: ownMetric(scope, 'OverdueGaps', { period: Duration.minutes(10) }),
    },
    Backlog: {
      runbook: 'Backlog',
      meaning: 'An event has been due for 15 minutes.',
      metric: ownMetric(scope, 'OldestDueAge', { statistic: 'Maximum' }),
      threshold: 15 * 60,
    },
    Quarantined: {
      runbook: 'Quarantined events',
      meaning: 'A signed event was refused, and GoodVision will not send it again.',
      metric: ownMetric(scope, 'Quarantined'),
    },
    Dropped: {
      runbook: 'Dropped deliveries',
      meaning: 'A request that GoodVision signed was refused and not kept, and will not be sent again.',
      metric: ownMetric(scope, 'Dropped'),
    },
    Unauthorized: {
      runbook: 'Sustained 401s',
      meaning: 'Requests keep failing authentication. If they are from GoodVision, events are being lost.',
      // Spread over an hour, because a small product with a wrong secret sees only a few events.
      metric: ownMetric(scope, 'Unauthorized'),
      evaluationPeriods: 12,
      datapointsToAlarm: 3,
    },
    ServerErrors: {
      runbook: 'Server errors',
      meaning: 'The receiver keeps answering 5xx. GoodVision gives up after eight attempts.',
      metric: endpoint.serverErrors ?? receiverErrors,
      ...sustained,
    },
    Throttled: {
      runbook: 'Throttling',
      meaning: 'API Gateway keeps answering 429. GoodVision gives up after eight attempts.',
      metric: endpoint.throttled,
      ...sustained,
    },
    DeadLetters: {
      runbook: 'Dead letters',
      meaning: 'The processor failed five times on one message. Its event is still in the inbox.',
      metric: deadLetters.metricApproximateNumberOfMessagesVisible(),
    },
    SilentSweeper: {
      runbook: 'Silent sweeper',
      meaning: 'No sweep has finished in ten minutes, so retries and gaps are standing still.',
      metric: ownMetric(scope, 'Sweeps'),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 2,
      treatMissingData: TreatMissingData.BREACHING,
    },
    EventBus: {
      runbook: 'Event bus errors',
      meaning: 'EventBridge keeps refusing committed events.',
      metric: eventBus && ownMetric(scope, 'PublishErrors', { period: Duration.minutes(20) }),
      ...sustained,
    },
  };
}

/** Checks at synth, not in the constructor, since the user may still add actions through `alarms`. */
function warnIfNoAlarmActions(scope: Construct, alarms: readonly Alarm[]): void {
  const hasAction = (alarm: Alarm): boolean =>
    alarm.stack.resolve((alarm.node.defaultChild as CfnAlarm).alarmActions)?.length > 0;
  const visit = (node: Construct): void => {
    if (node !== scope || alarms.some(hasAction)) return;
    const message = "This production receiver's alarms go to nobody. Set alarmTopic.";
    Annotations.of(scope).addWarningV2('goodvision-webhooks:alarmTopic', message);
  };
  Aspects.of(scope).add({ visit }, { priority: AspectPriority.READONLY });
}
