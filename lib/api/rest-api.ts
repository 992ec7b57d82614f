import { Annotations, Stack } from 'aws-cdk-lib';
import { AwsIntegration, EndpointType, ResponseType, RestApi } from 'aws-cdk-lib/aws-apigateway';
import { MathExpression } from 'aws-cdk-lib/aws-cloudwatch';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { type CfnWebACL, CfnWebACLAssociation } from 'aws-cdk-lib/aws-wafv2';
import type { Construct } from 'constructs';
import { receiverName } from '../functions/functions';
import { ownMetric } from '../monitoring/metrics';
import type { WebhookReceiverProps } from '../props';
import { explainToNag } from '../template/nag';
import { type Endpoint, NO_AUTHORIZER, throttleLimits } from './endpoint';

const STAGE = 'live';
const SIZE_RULE = 'SizeRestrictions_BODY';
const SIZE_RULE_FIX = `AWSManagedRulesCommonRuleSet blocks every event over 8 KB. Override ${SIZE_RULE} to count.`;
const AGENT_RULE = 'NoUserAgent_HEADER';
const AGENT_RULE_FIX = `It blocks a request without a User-Agent, and GoodVision promises none. Override ${AGENT_RULE} to count.`;

/** Used in place of an HTTP API when `webAcl` is set, because WAF cannot be attached to an HTTP API. */
export function createRestEndpoint(
  scope: Construct,
  { webAcl, throttle, tracing }: WebhookReceiverProps & { readonly webAcl: CfnWebACL | string },
  path: string,
  receiver: IFunction,
): Endpoint {
  const api = new RestApi(scope, 'RestApi', {
    restApiName: receiverName(scope),
    endpointTypes: [EndpointType.REGIONAL],
    // Every body arrives as base64, so that the signed bytes are exact.
    binaryMediaTypes: ['*/*'],
    // The role for a REST API's logs is one setting for the whole account, which is not ours to change.
    cloudWatchRole: false,
    deployOptions: { stageName: STAGE, tracingEnabled: tracing || undefined, ...throttleLimits(throttle) },
  });
  api.node.tryRemoveChild('Endpoint');
  const invocations = `2015-03-31/functions/${receiver.functionArn}/invocations`;
  const method = api.root
    .resourceForPath(path)
    .addMethod('POST', new AwsIntegration({ proxy: true, service: 'lambda', path: invocations }));
  // WAF's own answer is 403, which GoodVision never retries.
  api.addGatewayResponse('Blocked', { type: ResponseType.WAF_FILTERED, statusCode: '429' });

  const stage = api.deploymentStage;
  const webAclArn = typeof webAcl === 'string' ? webAcl : webAcl.attrArn;
  new CfnWebACLAssociation(scope, 'WebAclAssociation', { resourceArn: stage.stageArn, webAclArn });
  if (typeof webAcl === 'string') {
    Annotations.of(scope).addInfoV2(
      'goodvision-webhooks:webAcl',
      `An ARN does not show the ACL's rules. ${SIZE_RULE_FIX} ${AGENT_RULE_FIX}`,
    );
  } else {
    scope.node.addValidation({ validate: () => checkRules(scope, webAcl) });
  }

  explainToNag(method, ['APIG4', 'COG4'], NO_AUTHORIZER);
  explainToNag(
    stage,
    ['APIG1', 'APIG6', 'APIGWExecutionLoggingEnabled'],
    'These logs need an account-wide role. The receiver logs each delivery.',
  );
  explainToNag(
    stage,
    ['APIGWCacheEnabledAndEncrypted'],
    'Every request is a POST that must reach the receiver, so nothing is cached.',
  );
  explainToNag(
    stage,
    ['APIGWSSLEnabled'],
    'The backend is a Lambda function, which IAM authenticates and no client certificate reaches.',
  );
  explainToNag(
    api.node.defaultChild as Construct,
    ['APIG2'],
    'The receiver validates the raw bytes, after it has checked their signature.',
  );
  const throttled = new MathExpression({
    label: 'Throttled or blocked',
    expression: 'FILL(all4xx, 0) - FILL(refused, 0)',
    usingMetrics: { all4xx: api.metricClientError(), refused: ownMetric(scope, 'Refused') },
  });
  return { apiId: api.restApiId, stageName: STAGE, stage, serverErrors: api.metricServerError(), throttled };
}

function checkRules(scope: Construct, acl: CfnWebACL): string[] {
  // Only a warning: this rule would block the Console's challenge too, so a receiver that is connected gets past it.
  if (enforces(acl, AGENT_RULE)) {
    const message = `webAcl has AWSManagedRulesCommonRuleSet. ${AGENT_RULE_FIX}`;
    Annotations.of(scope).addWarningV2('goodvision-webhooks:userAgent', message);
  }
  return enforces(acl, SIZE_RULE) ? [`webAcl: ${SIZE_RULE_FIX}`] : [];
}

/** Whether this rule of the common rule set blocks requests. */
function enforces(acl: CfnWebACL, rule: string): boolean {
  const rules: CfnWebACL.RuleProperty[] = Stack.of(acl).resolve(acl.rules ?? []);
  return rules.some(({ statement, overrideAction }) => {
    const group = (statement as CfnWebACL.StatementProperty).managedRuleGroupStatement as
      | CfnWebACL.ManagedRuleGroupStatementProperty
      | undefined;
    if (group?.name !== 'AWSManagedRulesCommonRuleSet' || group.scopeDownStatement) return false;
    const counted = 'count' in Object(overrideAction);
    return !counted && !JSON.stringify([group.ruleActionOverrides, group.excludedRules]).includes(rule);
  });
}
