// A role of our own, because CDK's would bring a managed policy that may write to every log group.
import { Policy, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { ILogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { WILDCARD_ACTIONS } from '../../core/settings';
import { explainInlinePolicy, explainToNag } from '../template/nag';

export function createRole(
  scope: Construct,
  id: string,
  logGroup: ILogGroup,
  needs: Record<keyof typeof WILDCARD_ACTIONS, unknown>,
): Role {
  const role = new Role(scope, id, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  const logActions = ['logs:CreateLogStream', 'logs:PutLogEvents'];
  role.addToPolicy(new PolicyStatement({ actions: logActions, resources: [logGroup.logGroupArn] }));
  const actions = [
    ...(needs.network ? WILDCARD_ACTIONS.network : []),
    ...(needs.tracing ? WILDCARD_ACTIONS.tracing : []),
  ];
  if (actions.length === 0) return role;
  // In a policy apart, so that its acknowledgement covers no wildcard of the user's. The function waits for all that
  // is under its role.
  const statements = [new PolicyStatement({ actions, resources: ['*'] })];
  const policy = new Policy(role, 'Wildcards', { roles: [role], statements });
  explainToNag(policy, ['IAM5[Resource::*]'], "AWS accepts only * for a function's network interfaces and for X-Ray.");
  explainInlinePolicy(policy);
  return role;
}
