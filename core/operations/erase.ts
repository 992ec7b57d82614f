import type { Inbox } from '../store/inbox';
import { type InboxRow, isFinished, noted, withoutContent } from '../store/inbox-row';
import type { Quarantine, QuarantineRow } from '../store/quarantine';
import { positionOf, type Subscriptions } from '../store/subscriptions';

export interface Eraser {
  readonly inbox: Inbox;
  readonly subscriptions: Subscriptions;
  readonly quarantine: Quarantine;
  readonly by: string;
  now(): number;
}

export async function eraseEvent({ inbox, subscriptions, by, now }: Eraser, eventId: string): Promise<void> {
  let waited = false;
  const row = await inbox.change(eventId, (found) => {
    waited = !isFinished(found);
    return noted(withoutContent(found), { at: now(), what: 'erased', by });
  });
  if (row && waited) await subscriptions.stopWaiting({ stream: row.stream, position: positionOf(row) });
}

/**
 * After the stream's events. It writes even where there is no summary yet, because the new revision is what stops a
 * processor that has read an event already from committing its content.
 */
export async function eraseStream({ subscriptions }: Eraser, stream: string): Promise<void> {
  await subscriptions.changeHead(stream, () => ({ summary: undefined }));
}

export async function eraseQuarantined({ inbox, quarantine, by, now }: Eraser, row: QuarantineRow): Promise<void> {
  const entry = { at: now(), what: 'erased', by };
  if (row.state === 'quarantined') {
    // Once the props are fixed, a redelivery would be let in. With its digest in the inbox it is a duplicate.
    const { eventId, eventType, digest, resourceId = '', version = 0, organizationId, receivedAt } = row;
    const ids = { eventId, eventType, digest, resourceId, version, organizationId, receivedAt };
    const tombstone: InboxRow = { ...ids, stream: `erased#${eventId}`, state: 'superseded', history: [] };
    await inbox.admit(noted(tombstone, entry));
  }
  await quarantine.change(row, (found) => ({
    ...found,
    event: undefined,
    reason: 'erased',
    history: [...found.history, entry],
    actedBy: by,
  }));
}
