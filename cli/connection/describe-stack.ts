import {
  CloudFormationClient,
  DescribeStackResourceCommand,
  DescribeStacksCommand,
} from '@aws-sdk/client-cloudformation';
import { DEPLOYMENT_KEY, resourceNamedIn } from '../../core/deployment-pointer';
import { awsCall, UserError } from '../../core/errors';
import { isOldestDescription, requireOwnRelease } from '../../core/migrations/other-release';
import type { Deployment } from '../../core/settings';
import type { ClientConfig } from './connect';

/** The receivers of one stack. A nested stack is a stack like any other, under its own name. */
export async function describeStack(StackName: string, config: ClientConfig): Promise<Deployment[]> {
  const client = new CloudFormationClient(config);

  async function readMetadata(LogicalResourceId: string): Promise<string> {
    const reply = client.send(new DescribeStackResourceCommand({ StackName, LogicalResourceId }));
    const { StackResourceDetail } = await awsCall('cloudformation:DescribeStackResource', reply);
    const text: string | undefined = JSON.parse(StackResourceDetail?.Metadata ?? '{}')[DEPLOYMENT_KEY];
    if (text) return text;
    throw new UserError(`${LogicalResourceId} does not describe its receiver. Let any deploy finish, and try again.`);
  }

  const { Stacks } = await awsCall(
    'cloudformation:DescribeStacks',
    client.send(new DescribeStacksCommand({ StackName })),
  );
  const texts = (Stacks?.[0]?.Outputs ?? []).flatMap(({ Description }) => {
    if (isOldestDescription(Description)) requireOwnRelease({});
    const logicalId = resourceNamedIn(Description);
    return logicalId ? readMetadata(logicalId) : [];
  });
  const deployments: Deployment[] = (await Promise.all(texts)).map((text) => JSON.parse(text));
  for (const deployment of deployments) requireOwnRelease(deployment);
  return deployments;
}
