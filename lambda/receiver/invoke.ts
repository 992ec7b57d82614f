// Bundled as a file of its own, so that only a callback pays for loading the Lambda client.
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { awsCall } from '../../core/errors';
import { env } from '../../core/settings';
import { createClient } from '../aws/create-client';
import type { InvokeCallback } from './callback';

export const invokeCallback: InvokeCallback = async (payload, deadline) => {
  const timeoutMs = Math.max(1, deadline - Date.now());
  // No retry: a callback may have side effects, so it must never run twice.
  const client = createClient(LambdaClient, 'LAMBDA', { timeoutMs, maxAttempts: 1 });
  const command = new InvokeCommand({ FunctionName: env('callbacks'), Payload: payload });
  const reply = await awsCall('lambda:InvokeFunction', client.send(command));
  return reply.FunctionError ? undefined : reply.Payload?.transformToString();
};
