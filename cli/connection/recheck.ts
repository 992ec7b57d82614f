import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { awsCall, UserError } from '../../core/errors';
import { Refusal } from '../../core/protocol/refusal';
import type { RecheckReply, RecheckRequest } from '../../core/recheck';
import type { Connection } from './connect';

/** Asks the deployed receiver why it would refuse an event now, since only it has the issued schemas. */
export function rechecker({ config, deployment }: Connection): (event: string) => Promise<Refusal | undefined> {
  const lambda = new LambdaClient(config);
  return async (event) => {
    const payload = JSON.stringify({ recheck: event } satisfies RecheckRequest);
    const command = new InvokeCommand({ FunctionName: deployment.receiverFunction, Payload: payload });
    const reply = await awsCall('lambda:InvokeFunction', lambda.send(command));
    if (reply.FunctionError || !reply.Payload)
      throw new UserError('The receiver failed to check an event. See its log.');
    const { refusal }: RecheckReply = JSON.parse(reply.Payload.transformToString());
    return refusal && new Refusal(refusal.code, refusal.field, refusal.problem);
  };
}
