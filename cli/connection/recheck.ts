import { UserError } from '../../core/errors';
import { Refusal } from '../../core/protocol/refusal';
import type { RecheckReply, RecheckRequest } from '../../core/recheck';
import type { Connection } from './connect';

/** Asks the deployed receiver why it would refuse an event now, since only it has the issued schemas. */
export function rechecker({ invoke, deployment }: Connection): (event: string) => Promise<Refusal | undefined> {
  return async (recheck) => {
    const { reply } = await invoke<RecheckReply>(deployment.receiverFunction, { recheck } satisfies RecheckRequest);
    if (!reply) throw new UserError('The receiver failed to check an event. See its log.');
    const { refusal } = reply;
    return refusal && new Refusal(refusal.code, refusal.field, refusal.problem);
  };
}
