// What each alarm watches. Each has a section in docs/operating.md and a drill in test/e2e/alarms.
import { Duration } from 'aws-cdk-lib';
import { type AlarmProps, ComparisonOperator, MathExpression, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { MetricName } from '../../core/telemetry';
import type { Endpoint } from '../api/endpoint';
import { DEFAULT_PROCESSOR_TIMEOUT, processorSettings } from '../config/settings';
import type { WebhookReceiverProps } from '../props';
import { redeliveredAfter } from '../storage/storage';
import { ownMetric } from './metrics';

/** Unless it says otherwise, an alarm goes off when its metric is 1 or more in one period. Without one it is left out. */
interface AlarmSpec extends Partial<AlarmProps> {
  /** A lasting state also sends OK when it ends. A one-off does not: its count falls with nothing put right. */
  readonly kind: 'lasting' | 'one-off';
  /** A heading in docs/operating.md. */
  readonly runbook: string;
  readonly meaning: string;
  /** How long a new alarm waits for the first sweep. */
  readonly warmUp?: Duration;
}

export interface Watched {
  readonly endpoint: Endpoint;
  readonly receiver: IFunction;
  readonly processor: IFunction;
  readonly deadLetters: IQueue;
}

export function alarmSpecs(scope: Construct, props: WebhookReceiverProps, watched: Watched): Record<string, AlarmSpec> {
  const { eventBus, quietFor, processorProps } = props;
  const { lapseWindow, reconcileEvery } = processorSettings(props);
  const { endpoint, receiver, processor, deadLetters } = watched;
  // A sweeper that stops reporting has put nothing right, so the alarm keeps its state.
  const gauge = (name: MetricName): Partial<AlarmProps> => ({
    metric: ownMetric(scope, name, { statistic: 'Maximum' }),
    treatMissingData: TreatMissingData.IGNORE,
  });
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
    Failing: {
      kind: 'lasting',
      runbook: 'Our database is down',
      meaning: 'A handler has been failing on one event for ten minutes. It is still being retried.',
      ...gauge('FailingFor'),
      threshold: 10 * 60,
    },
    ProcessorErrors: {
      kind: 'lasting',
      runbook: 'Processor errors',
      meaning: 'The processor cannot start, cannot reach its tables, or keeps dying. Events are waiting.',
      metric: processor.metricErrors({ period: Duration.minutes(1) }),
      ...repeatedFailure(processorProps?.timeout ?? DEFAULT_PROCESSOR_TIMEOUT),
    },
    FailedEvents: {
      kind: 'lasting',
      runbook: 'Failed events',
      meaning: 'A handler failed for the whole of retryFor, and later versions of its subscription are waiting.',
      ...gauge('FailedEvents'),
    },
    SkippedReaction: {
      kind: 'one-off',
      runbook: 'Skipped reaction',
      meaning: 'An event came after a later version, or an activation never came, so its handler did not run.',
      metric: ownMetric(scope, 'SkippedReactions'),
    },
    Contradiction: {
      kind: 'one-off',
      runbook: 'Contradiction',
      meaning: "An event and its subscription's stored state cannot both be right.",
      metric: ownMetric(scope, 'Contradictions'),
    },
    OverdueGap: {
      kind: 'lasting',
      runbook: 'Overdue gap',
      meaning: 'A version has not arrived within gapWindow, and later ones are held.',
      // An open gap is counted again every five or six minutes.
      metric: ownMetric(scope, 'OverdueGaps', { period: Duration.minutes(10) }),
    },
    Lapsed: {
      kind: 'lasting',
      runbook: 'Lapsed subscription',
      meaning:
        "An active subscription's period is over with no newer state, or reconcile keeps failing for it. A renewal or a cancellation may be missing.",
      ...((lapseWindow ?? reconcileEvery) !== undefined && gauge('Lapsed')),
    },
    LongPause: {
      kind: 'lasting',
      runbook: 'Long pause',
      meaning: 'The handlers have been paused for longer than was planned. Events are stored, and none is run.',
      ...gauge('PauseOverdue'),
    },
    Backlog: {
      kind: 'lasting',
      runbook: 'Backlog',
      meaning: 'An event has been due for 15 minutes.',
      ...gauge('OldestDueAge'),
      threshold: 15 * 60,
    },
    Quarantined: {
      kind: 'one-off',
      runbook: 'Quarantined events',
      meaning: 'A signed event was refused, and GoodVision will not send it again.',
      metric: ownMetric(scope, 'Quarantined'),
    },
    Dropped: {
      kind: 'one-off',
      runbook: 'Dropped deliveries',
      meaning: 'A request that GoodVision signed was refused and not kept, and will not be sent again.',
      metric: ownMetric(scope, 'Dropped'),
    },
    SecretMismatch: {
      kind: 'one-off',
      runbook: 'Secret mismatch',
      meaning: "A request that looks like GoodVision's did not match a stored secret, which may be wrong.",
      metric: ownMetric(scope, 'SecretMismatches'),
    },
    Unauthorized: {
      kind: 'one-off',
      runbook: 'Sustained 401s',
      meaning: 'Requests keep failing authentication. If they are from GoodVision, events are being lost.',
      // Spread over an hour, because a small product with a wrong secret sees only a few events.
      metric: ownMetric(scope, 'Unauthorized'),
      evaluationPeriods: 12,
      datapointsToAlarm: 3,
    },
    ServerErrors: {
      kind: 'lasting',
      runbook: 'Server errors',
      meaning: 'The receiver keeps answering 5xx. GoodVision gives up after eight attempts.',
      metric: endpoint.serverErrors ?? receiverErrors,
      ...sustained,
    },
    Throttled: {
      kind: 'lasting',
      runbook: 'Throttling',
      meaning: 'API Gateway keeps answering 429. GoodVision gives up after eight attempts.',
      metric: endpoint.throttled,
      ...sustained,
    },
    DeadLetters: {
      kind: 'lasting',
      runbook: 'Dead letters',
      meaning: 'The processor failed 20 times on one message. Its event is still in the inbox.',
      metric: deadLetters.metricApproximateNumberOfMessagesVisible(),
    },
    SilentSweeper: {
      kind: 'lasting',
      runbook: 'Silent sweeper',
      meaning: 'No sweep has finished in ten minutes, so retries and gaps are standing still.',
      // Without FILL, CloudWatch would look further back for sweeps before it counted a period as missing.
      metric: new MathExpression({
        label: 'Sweeps',
        expression: 'FILL(sweeps, 0)',
        usingMetrics: { sweeps: ownMetric(scope, 'Sweeps') },
      }),
      warmUp: Duration.minutes(10),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 2,
      treatMissingData: TreatMissingData.BREACHING,
    },
    Quiet: {
      kind: 'lasting',
      runbook: 'No deliveries',
      meaning: 'No new event has come for the whole of quietFor. The Console may have paused deliveries.',
      ...(quietFor && { ...gauge('QuietFor'), threshold: quietFor.toMilliseconds() / 1000 }),
    },
    EventBus: {
      kind: 'lasting',
      runbook: 'Event bus errors',
      meaning: 'The event bus is missing, or keeps refusing committed events.',
      // A lone event is offered up to 16 minutes apart, so the window holds two of its failures.
      metric: eventBus && ownMetric(scope, 'PublishErrors'),
      evaluationPeriods: 8,
      datapointsToAlarm: 2,
    },
  };
}

/**
 * A lone message fails once each time the queue offers it. One failure may be chance, so the alarm waits for a second,
 * unless that would take more than five minutes.
 */
function repeatedFailure(timeout: Duration): Pick<AlarmProps, 'evaluationPeriods' | 'datapointsToAlarm'> {
  const minutesApart = Math.ceil(redeliveredAfter(timeout).toSeconds() / 60);
  return { evaluationPeriods: 2 * minutesApart + 4, datapointsToAlarm: minutesApart <= 5 ? 2 : 1 };
}
