import { awsCall } from '../../core/errors';
import { type Invoke, readInvoked } from '../../core/probe';
import type { ClientConfig } from './connect';

/** Calls deployed functions directly. Few commands do, so the client is loaded at the first call. */
export function invoker(config: ClientConfig): Invoke {
  let client: import('@aws-sdk/client-lambda').LambdaClient | undefined;
  return async (FunctionName, request) => {
    const { InvokeCommand, LambdaClient } = await import('./lambda-client');
    client ??= new LambdaClient(config);
    const command = new InvokeCommand({ FunctionName, Payload: JSON.stringify(request) });
    const { FunctionError, Payload } = await awsCall('lambda:InvokeFunction', client.send(command));
    return readInvoked(FunctionError, Payload?.transformToString());
  };
}
