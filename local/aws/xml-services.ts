// The calls to CloudFormation and STS that the commands make. Unlike the other services, these two speak XML.
import type { ServerResponse } from 'node:http';
import { DEPLOYMENT_KEY, describeUrlOutput } from '../../core/deployment-pointer';
import type { Deployment } from '../../core/settings';
import { LOCAL_ACCOUNT } from '../data-folder';
import { NO_SUCH_SERVICE } from './stand-ins';

export function answerQuery(
  { stackName, deployments }: { readonly stackName: string; readonly deployments: readonly Deployment[] },
  query: URLSearchParams,
  response: ServerResponse,
): void {
  const action = query.get('Action');
  const tag = (name: string, ...content: string[]): string => `<${name}>${content.join('')}</${name}>`;
  const send = (status: number, xml: string): void =>
    void response.writeHead(status, { 'content-type': 'text/xml' }).end(xml);
  const answer = (result: string): void => send(200, tag(`${action}Response`, tag(`${action}Result`, result)));
  const refuse = (code: string, message: string): void =>
    send(400, tag('ErrorResponse', tag('Error', tag('Code', code), tag('Message', message))));

  if (action === 'GetCallerIdentity') {
    answer(tag('Arn', `arn:aws:iam::${LOCAL_ACCOUNT}:user/local`));
  } else if (action !== 'DescribeStacks' && action !== 'DescribeStackResource') {
    refuse('NotImplemented', NO_SUCH_SERVICE);
  } else if (query.get('StackName') !== stackName) {
    refuse('ValidationError', 'The stack does not exist');
  } else if (action === 'DescribeStacks') {
    // A receiver's place in the list stands in for its resource's logical id.
    const outputs = deployments.map(({ url }, place) =>
      tag('member', tag('Description', describeUrlOutput(String(place))), tag('OutputValue', url)),
    );
    answer(tag('Stacks', tag('member', tag('Outputs', ...outputs))));
  } else {
    const deployment = deployments[Number(query.get('LogicalResourceId'))];
    const metadata = JSON.stringify({ [DEPLOYMENT_KEY]: JSON.stringify(deployment) });
    const escaped = metadata.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    answer(tag('StackResourceDetail', tag('Metadata', escaped)));
  }
}
