import { isAwsCallError } from '../errors';
import type { HandlerList, Invoke, ProbeReply, ProbeRequest } from '../probe';
import type { Deployment } from '../settings';

export interface DeployedFunctions {
  readonly deployment: Pick<Deployment, 'receiverFunction' | 'processorFunction'>;
  readonly invoke: Invoke;
}

/**
 * Asks the deployed processor which handlers it has, and runs none. Undefined if it cannot say: it
 * does not load, or may not be invoked by the caller.
 */
export async function listHandlers({ deployment, invoke }: DeployedFunctions): Promise<HandlerList | undefined> {
  try {
    const { reply } = await invoke<ProbeReply>(deployment.processorFunction, { probe: 'load' } satisfies ProbeRequest);
    return reply?.handlers;
  } catch (error) {
    if (isAwsCallError(error)) return undefined;
    throw error;
  }
}
