import { type HeldRow, type InboxRow, isOfSubscription } from '../store/inbox-row';
import { look } from '../stream/look';
import { inTheWayOf } from '../stream/plan';
import type { Facts } from '../stream/standing';
import type { Reader } from './event-keys';

/** Why an event is in its state, in plain words, where there is more to say than the state itself. */
export async function reasonFor(reader: Reader, row: InboxRow, facts?: Facts): Promise<string | undefined> {
  if (row.event === undefined) return 'Its content was erased or has expired.';
  if (row.withdrawn) return 'import --replace took this answer from reconcile back.';
  switch (row.state) {
    case 'processed':
      return row.unpublished ? 'The event bus has not taken it yet.' : undefined;
    case 'superseded':
      return 'The subscription had passed this version, so nothing ran.';
    case 'skipped':
      return `An operator gave up on it${isOfSubscription(row) ? ', and later versions went on' : ''}. It had failed with: ${row.error}`;
    case 'held':
      return whyHeld(facts ?? (await look(reader, row, { forOneStep: true })), row);
    default:
      return row.error;
  }
}

function whyHeld(facts: Facts, row: HeldRow): string {
  const { head } = facts;
  const [lowest] = inTheWayOf(facts);
  if (lowest && lowest.eventId !== row.eventId)
    return `It waits behind ${lowest.eventId}, at version ${lowest.version}.`;
  const gap =
    head.version === undefined
      ? 'The subscription has no version yet, and earlier ones may still come.'
      : `The subscription is at version ${head.version}, and version ${head.version + 1} has not arrived.`;
  return row.error ? `${gap} reconcile failed: ${row.error}` : gap;
}
