import { waitAtMost } from '../../../core/wait-at-most';

/** If DynamoDB is slow or out of reach, init goes on without it. */
const WITHIN = 300;

/**
 * For the processor's init phase, which has a whole core whatever the function's memory: does what the first message would
 * otherwise do on a share of one. It never rejects.
 */
export async function warmUp(harmlessWork: () => Promise<unknown>): Promise<void> {
  await waitAtMost(WITHIN, harmlessWork());
}
