import { failingEvents } from '../queries/failing-events';
import { findEvents } from '../queries/find-events';
import { choiceOf, withoutObjection } from './event-action';
import { collect, type Operator } from './operator';
import { replay } from './replay';

/** Runs the failing and the failed events at once, as after a fix. Returns how many. */
export async function retryNow(operator: Operator, by: string): Promise<number> {
  const failing = (await failingEvents(operator, Infinity)).map((row) => choiceOf(row));
  const failed = await collect(operator, 'Reading events', findEvents(operator, { state: ['failed'] }), choiceOf);
  return withoutObjection(await replay.carryOut(operator, [...failing, ...failed], by)).length;
}
