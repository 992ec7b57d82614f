// Leaves in the template what `gvhook` needs to find the receiver.
import { CfnOutput, type CfnResource, Stack } from 'aws-cdk-lib';
import { CfnParameter } from 'aws-cdk-lib/aws-ssm';
import type { Construct } from 'constructs';
import { DEPLOYMENT_KEY, describeUrlOutput } from '../../core/deployment-pointer';
import type { Deployment } from '../../core/settings';

export function describeDeployment(scope: Construct, deployment: Deployment): void {
  const resolved = withResolvedReferences(scope, 'Resolved', deployment) as Deployment;
  // Nothing depends on the schedule, so it can refer to all the rest without a cycle.
  const holder = scope.node.findChild('Schedule') as CfnResource;
  holder.addMetadata(DEPLOYMENT_KEY, Stack.of(scope).toJsonString(resolved));
  new CfnOutput(scope, 'Url', { value: resolved.url, description: describeUrlOutput(holder.logicalId) });
}

/** AWS resolves `{{resolve:…}}` only in a resource's properties. So such a text is read back from a parameter's. */
function withResolvedReferences(scope: Construct, id: string, value: unknown): unknown {
  if (!JSON.stringify(Stack.of(scope).resolve(value) ?? null).includes('{{resolve:')) return value;
  if (typeof value === 'string') return new CfnParameter(scope, id, { type: 'String', value }).attrValue;
  const entries = Object.entries(value as object).map(([name, member]) => [
    name,
    withResolvedReferences(scope, `${id}-${name}`, member),
  ]);
  return Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries);
}
