import { type HeldRow, type InboxRow, isOfSubscription } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';

/** Why an event is in its state, in plain words, where there is more to say than the state itself. */
export async function reasonFor(stores: StreamStores, row: InboxRow): Promise<string | undefined> {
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
      return whyHeld(stores, row);
    default:
      return row.error;
  }
}

async function whyHeld({ subscriptions }: StreamStores, row: HeldRow): Promise<string> {
  const { head, waiting } = await subscriptions.read(row.stream, 1);
  const [lowest] = waiting;
  if (lowest && lowest.eventId !== row.eventId)
    return `It waits behind ${lowest.eventId}, at version ${lowest.version}.`;
  const gap =
    head?.version === undefined
      ? 'The subscription has no version yet, and earlier ones may still come.'
      : `The subscription is at version ${head.version}, and version ${head.version + 1} has not arrived.`;
  return row.error ? `${gap} reconcile failed: ${row.error}` : gap;
}
