import {
  type HeldRow,
  IMPORTED,
  type InboxRow,
  isFromGoodVision,
  isOfSubscription,
  lastSetStateAt,
  type UnfinishedRow,
} from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { gapsBefore } from '../stream/gaps';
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
      if (row.eventType === IMPORTED) return `${row.actedBy ?? 'An operator'} imported it, so no handler ran.`;
      if (row.unpublished) return 'The event bus has not taken it yet.';
      return leftTheState(row) ? 'Its reactions ran, and the state stayed as it was.' : undefined;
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

function leftTheState(row: InboxRow): boolean {
  return isOfSubscription(row) && isFromGoodVision(row) && lastSetStateAt(row) === undefined;
}

function whyHeld(facts: Facts, row: HeldRow): string {
  const [lowest] = inTheWayOf(facts);
  if (lowest && lowest.eventId !== row.eventId)
    return `It waits behind ${lowest.eventId}, at version ${lowest.version}.`;
  const gaps = gapsBefore(facts.head, [row]);
  return gaps.has(row) ? describeGap(facts.head, row, gaps.get(row)) : 'No version is missing any more, so it is next.';
}

/** `from` is the first version that `row` waits for, unless the subscription has none yet. */
export function describeGap(head: HeadFields, row: UnfinishedRow, from: number | undefined): string {
  const to = row.version - 1;
  const missing = from === to ? `version ${to} has` : `versions ${from} to ${to} have`;
  const gap =
    from === undefined
      ? 'The subscription has no version yet, and earlier ones may still come.'
      : `The subscription is at version ${head.version}, and ${missing} not arrived.`;
  return row.error && !row.retry ? `${gap} reconcile failed: ${row.error}` : gap;
}
