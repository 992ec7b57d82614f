import { waitAtMost } from '../../../core/wait-at-most';
import { openEarly } from './pool';

/** If DynamoDB is slow or out of reach, init goes on without it. */
const WITHIN = 300;

/** The processor's first round of calls reads the control rows, a head and its entries. */
const SIDE_BY_SIDE = ['DYNAMODB', 'DYNAMODB', 'DYNAMODB'] as const;

/**
 * For the processor's init phase, which has a whole core whatever the function's memory: opens the connections that the
 * first message needs, and runs the SDK's code once. It never rejects.
 */
export function warmUp(harmlessRead: () => Promise<unknown>): Promise<void> {
  return waitAtMost(WITHIN, Promise.all([openEarly(SIDE_BY_SIDE, 'secureConnect'), harmlessRead()]));
}
