import { count } from '../count';
import type { Doorbell } from '../store/queue';
import { type Check, check, seeRunbook } from './check';

export async function checkDeadLetters(deadLetters: Pick<Doorbell, 'depth'>): Promise<Check> {
  const depth = await deadLetters.depth();
  return check({
    name: 'dead-letters',
    warnIf: depth > 0,
    problem: `${count(depth, 'dead letter')}.`,
    fix: seeRunbook('Dead letters'),
    ok: 'There are no dead letters.',
  });
}
