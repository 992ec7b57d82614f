// Checks that the indexes and entries give the same answers as the tables.
import { areIndexesComplete } from '../../core/migrations/backfill';
import { matches } from '../../core/queries/event-filter';
import { findEvents, type Reader } from '../../core/queries/find-events';
import { isEvent, isRequest, isUnfinished } from '../../core/store/inbox-row';
import { customerOf } from './sender';
import type { World } from './world';

const nameOf = (row) => `${row.eventId} ${row.state}`;

export async function checkReads({ scheduler, dice, tables }: World, reader: Reader) {
  scheduler.check(await areIndexesComplete(reader), 'the indexes are never complete');
  const rows = [...tables.inbox.rows(), ...tables.quarantine.rows().filter(({ event }) => event)];
  const filters = [
    dice.pick([{}, { since: dice.pick(rows)?.receivedAt }, { state: ['pending', 'held', 'failed', 'quarantined'] }]),
    dice.pick([{ subscription: 'a' }, { organization: customerOf('a') }]),
  ];
  for (const filter of filters) {
    const found = [];
    for await (const row of findEvents(reader, filter)) found.push(nameOf(row));
    // A request or an import is no event. It is listed among what is unfinished, and so is an open request for its owner.
    const isListed = (row) =>
      isEvent(row) ||
      filter.state ||
      ((filter.subscription || filter.organization) && isRequest(row) && isUnfinished(row));
    const stored = rows.filter((row) => matches(filter, row) && isListed(row)).map(nameOf);
    const [got, wanted] = [found, stored].map((names) => names.sort().join());
    scheduler.check(got === wanted, 'findEvents and the tables differ', `${Object.keys(filter)}: ${got} / ${wanted}`);
  }
}
