// Bundled as a file of its own, so that only a callback pays for loading the Lambda client.
import { InvokeCommand, type InvokeCommandOutput, LambdaClient } from '@aws-sdk/client-lambda';
import { awsCall } from '../../core/errors';
import { env } from '../../core/settings';
import { createClient } from '../aws/create-client';
import type { InvokeCallback } from './callback';

export function invokeCallbacks(payload: string, timeoutMs: number): Promise<InvokeCommandOutput> {
  // No retry: a callback may have side effects, so it must never run twice.
  const client = createClient(LambdaClient, 'LAMBDA', { timeoutMs, maxAttempts: 1 });
  const command = new InvokeCommand({ FunctionName: env('callbacks'), Payload: payload });
  return awsCall('lambda:InvokeFunction', client.send(command));
}

export const invokeCallback: InvokeCallback = async (payload, deadline) => {
  const reply = await invokeCallbacks(payload, Math.max(1, deadline - Date.now()));
  const body = reply.Payload?.transformToString();
  return reply.FunctionError ? { errorType: JSON.parse(body || '{}')?.errorType } : { body };
};
