// CloudWatch drops a notification that it may not publish, and tells nobody. So the path is opened or checked at synth.
import { Annotations, ArnFormat, AspectPriority, Aspects, CfnRule, Fn, Stack, Token } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type CfnTopicPolicy, type ITopic, Topic, TopicPolicy } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';

const SEE_DOCS = 'See "Who is paged" in docs/deploying.md.';

/** Why CloudWatch could never publish to the topic. */
export function topicMistakes(scope: Construct, topic: ITopic | undefined): string[] {
  if (typeof topic?.topicArn !== 'string') return [];
  const { region } = Stack.of(scope);
  const theirs = regionOf(topic);
  const isElsewhere = theirs !== undefined && !Token.isUnresolved(region) && theirs !== region;
  return [
    isElsewhere && `alarmTopic is in ${theirs}, and alarms reach only their own region: use a topic in ${region}`,
    topic.fifo && 'alarmTopic must be a standard topic: CloudWatch cannot publish to a FIFO one',
    topic.masterKey?.keyArn.endsWith('alias/aws/sns') &&
      'alarmTopic is encrypted with alias/aws/sns, which CloudWatch cannot use: give it a key of your own',
  ].filter((mistake) => typeof mistake === 'string');
}

export function letAlarmsPublish(scope: Construct, topic: ITopic): void {
  requireSameRegion(scope, topic);
  const warn = (id: string, message: string): void =>
    Annotations.of(scope).addWarningV2(`goodvision-webhooks:${id}`, `${message} ${SEE_DOCS}`);
  if (!Topic.isOwnedResource(topic)) {
    warn('importedTopic', 'alarmTopic is imported, so its own policy, and that of its key, must admit CloudWatch.');
    return;
  }
  const useKey = forAlarms(scope, ['kms:Decrypt', 'kms:GenerateDataKey*'], '*');
  if (topic.masterKey && !topic.masterKey.addToResourcePolicy(useKey).statementAdded) {
    warn('importedTopicKey', "alarmTopic's key is imported, so its own policy must admit CloudWatch.");
  }
  // SNS's default policy admits the account's alarms, and any other policy replaces it. So a plain topic is left alone,
  // and the statement joins whatever policy the topic has by the time of synth.
  const visit = (node: Construct): void => {
    if (node !== scope) return;
    for (const { document } of policiesOf(topic)) {
      document.addStatements(forAlarms(scope, ['sns:Publish'], topic.topicArn));
    }
  };
  Aspects.of(scope).add({ visit }, { priority: AspectPriority.DEFAULT });
}

/** It names no alarm: the topic's stack would then depend on ours, which depends on it. */
function forAlarms(scope: Construct, actions: string[], resource: string): PolicyStatement {
  const stack = Stack.of(scope);
  const alarms = stack.formatArn({
    service: 'cloudwatch',
    resource: 'alarm',
    resourceName: '*',
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  return new PolicyStatement({
    principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
    actions,
    resources: [resource],
    conditions: { ArnLike: { 'aws:SourceArn': alarms }, StringEquals: { 'aws:SourceAccount': stack.account } },
  });
}

function policiesOf(topic: ITopic): TopicPolicy[] {
  return topic.node.root.node
    .findAll()
    .filter((node) => node instanceof TopicPolicy)
    .filter(({ node }) => (node.defaultChild as CfnTopicPolicy).topics.includes(topic.topicArn));
}

/** A stack without a region learns it only at the deploy, so CloudFormation checks then. */
function requireSameRegion(scope: Construct, topic: ITopic): void {
  const { region } = Stack.of(scope);
  const theirs = regionOf(topic);
  if (theirs === undefined || !Token.isUnresolved(region)) return;
  const assertDescription = `alarmTopic is in ${theirs}, and alarms reach only their own region.`;
  new CfnRule(scope, 'AlarmTopicRegion', {
    assertions: [{ assert: Fn.conditionEquals(region, theirs), assertDescription }],
  });
}

function regionOf({ topicArn, env }: ITopic): string | undefined {
  const region = Token.isUnresolved(topicArn) ? env.region : topicArn.split(':')[3];
  return Token.isUnresolved(region) ? undefined : region;
}
