import { Annotations, AspectPriority, Aspects, type Duration } from 'aws-cdk-lib';
import { Alarm, type CfnAlarm, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { Construct } from 'constructs';
import type { WebhookReceiverProps } from '../props';
import { explainToLint } from '../template/nag';
import { alarmSpecs, type Watched } from './alarm-specs';
import { letAlarmsPublish } from './alarm-topic';

export function createAlarms(scope: Construct, props: WebhookReceiverProps, watched: Watched): Alarm[] {
  const action = props.alarmTopic && new SnsAction(props.alarmTopic);
  const alarms = Object.entries(alarmSpecs(scope, props, watched)).flatMap(
    ([id, { kind, runbook, meaning, warmUp, metric, ...options }]) => {
      if (!metric) return [];
      const alarm = new Alarm(scope, `${id}Alarm`, {
        alarmDescription: `${meaning} Runbook: "${runbook}" in docs/operating.md of goodvision-webhooks.`,
        metric,
        threshold: 1,
        evaluationPeriods: 1,
        treatMissingData: TreatMissingData.NOT_BREACHING,
        ...options,
      });
      if (warmUp) waitForFirstSweep(scope, alarm, warmUp);
      if (action) alarm.addAlarmAction(action);
      if (action && kind === 'lasting') alarm.addOkAction(action);
      return alarm;
    },
  );
  if (props.alarmTopic) letAlarmsPublish(scope, props.alarmTopic);
  if (props.environment === 'production') warnIfNoAlarmActions(scope, alarms);
  return alarms;
}

/** The warm-up starts when the alarm is created, so that comes after the schedule, however long the deploy takes. */
function waitForFirstSweep(scope: Construct, alarm: Alarm, warmUp: Duration): void {
  (alarm.node.defaultChild as CfnAlarm).warmUpConfiguration = { warmUpPeriodDurationInMinutes: warmUp.toMinutes() };
  // cfn-lint's schema for an alarm lacks this property.
  explainToLint(alarm, 'E3002');
  alarm.node.addDependency(scope.node.findChild('Schedule'));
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
