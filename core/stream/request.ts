// The rows that we make ourselves. They are rung for, swept, retried and erased like events.
import { sha256 } from '../protocol/credentials';
import type { Subscription } from '../protocol/events';
import { stringifyExact } from '../protocol/exact-json';
import {
  type IMPORTED,
  type InboxRow,
  isUnfinished,
  type PendingRow,
  type RECONCILED,
  type RequestType,
  subscriptionStream,
} from '../store/inbox-row';
import type { Stored } from '../store/table';
import type { Row } from './look';
import type { StreamAccess } from './processor';
import { type Moment, RING_GRACE, received } from './transitions';

export interface Subject {
  readonly subscriptionId: string;
  readonly organizationId?: string;
}

function idFor(kind: string | undefined, subscriptionId: string): string {
  return `${kind}_${sha256(subscriptionId).toString('hex', 0, 12)}`;
}

/** The ids of all the requests that a subscription can have. They have no entries. */
export function requestIdsOf(subscriptionId: string): string[] {
  return ['resync', 'check', 'lapse'].map((kind) => idFor(kind, subscriptionId));
}

/**
 * Has the processor run user code with no event behind it: a resync, or a check with `reconcile`. A subscription has one
 * row for resyncs, one for an operator's checks and one for the sweeper's, which the next such request takes over.
 */
export async function request(
  { inbox }: Pick<StreamAccess, 'inbox'>,
  eventType: RequestType,
  { subscriptionId: resourceId, organizationId }: Subject,
  { at, by }: Moment,
): Promise<Stored<InboxRow>> {
  const eventId = idFor(by === undefined ? 'lapse' : eventType.split('.')[1], resourceId);
  const row: PendingRow = {
    ...{ eventId, eventType, resourceId, organizationId, stream: subscriptionStream(resourceId), version: 0 },
    ...{ receivedAt: at, actedBy: by, history: [{ at, what: 'requested', by }] },
    event: JSON.stringify({ event_id: eventId, event_type: eventType, resource_id: resourceId }),
    state: 'pending',
    dueAt: at + RING_GRACE,
  };
  for (;;) {
    const earlier = await inbox.get(eventId);
    // `replays` numbers the requests that use this row, so that an earlier one's commit does not finish this one.
    const saved = await inbox.save(earlier, { ...row, replays: (earlier?.replays ?? 0) + 1 });
    if (saved) return saved;
  }
}

/** Only the sweeper makes a request in no operator's name. */
export function isTheSweepers({ actedBy }: InboxRow): boolean {
  return actedBy === undefined;
}

/** Makes a row of an answer from `reconcile` or an import, so that every state comes from a row. */
export async function admitState(
  { inbox, entries, now }: StreamAccess,
  event_type: typeof RECONCILED | typeof IMPORTED,
  data: Subscription,
  actedBy?: string,
): Promise<Row> {
  const { id: resource_id, resource_version } = data;
  const stem = `${idFor(event_type.split('.')[1], resource_id)}_${resource_version}`;
  // An earlier one at this version may have finished, and its id is then taken.
  for (let taken = 0; ; taken++) {
    const event_id = taken === 0 ? stem : `${stem}_${taken}`;
    const value = { event_id, event_type, schema_version: '1', resource_id, resource_version, data };
    const row = received({ text: stringifyExact(value), value }, undefined, now());
    const admission = await inbox.admit({ ...row, actedBy });
    if (admission.outcome === 'conflict' || !isUnfinished(admission.row)) continue;
    await entries.add(admission.row);
    return admission.row;
  }
}
