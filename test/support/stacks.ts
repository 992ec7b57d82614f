import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { CfnWebACL } from 'aws-cdk-lib/aws-wafv2';
import { WebhookReceiver } from 'goodvision-webhooks';
import { ROOT, scratch } from './processes';

// The CDK records a stack trace for each resource, and jest would map a hundred frames of each. Ten is Node's default.
Error.stackTraceLimit = 10;

const CDK_JSON = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8'));
export const SANDBOX = CDK_JSON.context.goodvision['relaydesk-sandbox'];

export const newApp = (context = {}) => new App({ outdir: scratch(), context: { ...CDK_JSON.context, ...context } });

/** `props` may be a function of the stack, for props that are constructs. */
export function receiverStack(props = {}, app = newApp()) {
  const stack = new Stack(app, 'test');
  const webhooks = new WebhookReceiver(stack, 'Webhooks', { ...SANDBOX, ...(props.call ? props(stack) : props) });
  return { app, stack, webhooks };
}

/** For a file that only reads templates: loading CDK's validator takes seconds, and props.test.ts runs it. */
export function skipTemplateValidation() {
  process.env.CDK_VALIDATION = 'false';
}

export const role = (stack, id) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });

export function webAcl(stack, group) {
  const visibilityConfig = { cloudWatchMetricsEnabled: true, metricName: 'acl', sampledRequestsEnabled: false };
  const statement = {
    managedRuleGroupStatement: { vendorName: 'AWS', name: 'AWSManagedRulesCommonRuleSet', ...group },
  };
  const rules = [{ name: 'common', priority: 0, overrideAction: { none: {} }, statement, visibilityConfig }];
  return new CfnWebACL(stack, 'Acl', { scope: 'REGIONAL', defaultAction: { allow: {} }, visibilityConfig, rules });
}

export const ofType = (template, type) =>
  Object.entries(template.Resources).flatMap(([id, { Type, Properties, ...rest }]) =>
    Type === `AWS::${type}` ? { id, ...Properties, ...rest } : [],
  );

/** A value with its intrinsic functions spelt out as text, and the hashes left off logical ids. */
export function spell(value) {
  if (typeof value === 'string') return value;
  if (value['Fn::Join']) return value['Fn::Join'][1].map(spell).join(value['Fn::Join'][0]);
  return value['Fn::Sub'] ?? (value.Ref ?? value['Fn::GetAtt'][0]).replace(/[0-9A-F]{8}$/, '');
}

/** Each action that a role is allowed, as "action on resource". */
export function allowed(template, role) {
  const policies = ofType(template, 'IAM::Policy').filter(({ Roles }) => Roles.some((each) => spell(each) === role));
  const statements = policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  return statements.flatMap(({ Action, Resource }) =>
    [Action].flat().flatMap((action) => [Resource].flat().map((resource) => `${action} on ${spell(resource)}`)),
  );
}
