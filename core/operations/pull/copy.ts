// Copies one stream's events from another receiver into a local one. The source is only read. The copies do not pass
// the local receiver, so its scope does not matter, and their content is unchanged.
import { type EventRow, inVersionOrder } from '../../queries/event-filter';
import {
  digestOf,
  type InboxRow,
  isEvent,
  isOfSubscription,
  isUnfinished,
  type PendingRow,
} from '../../store/inbox-row';
import { replaced } from '../../stream/head-transitions';
import { received, released, replayed, withHistory } from '../../stream/transitions';
import { saveHead } from '../../stream/writes';
import { groupBy, mapWithProgress, type Operator, whenFree } from '../operator';
import { passGapsBelow } from '../release';

interface CopyOptions {
  /** Take the Console's test events too. */
  readonly test?: boolean;
  /** Run each event once and never set a state back, as a receiver would. Otherwise each runs now, and in full. */
  readonly following?: boolean;
  /** Events that must wait for a missing version, as they do at the source. */
  readonly waiting?: ReadonlySet<string>;
  readonly by: string;
}

export interface Pulled {
  readonly eventId: string;
  /** `known` was here already, and does not run again. */
  readonly outcome: 'copied' | 'again' | 'known' | 'left';
  /** Why it was left, or what is unusual about how it will run. */
  readonly note?: string;
}

/** Why an event cannot be copied, if so. */
export function objectionTo(row: EventRow, test = false): string | undefined {
  if (row.event === undefined) return 'its content was erased, has expired or was never kept';
  if (row.state === 'quarantined') return 'the source refused it: readmit it there first';
  if (row.state === 'test' && !test) return 'it is a test event: add --test';
  if (!isEvent(row)) return "it is an operator's request or import, not an event";
  return 'withdrawn' in row && row.withdrawn ? 'it is an answer from reconcile that was taken back' : undefined;
}

interface Copy {
  readonly row: PendingRow;
  readonly isTest: boolean;
}

/** Safe to stop and repeat. */
export async function copyEvents(local: Operator, rows: readonly EventRow[], options: CopyOptions): Promise<Pulled[]> {
  const left: Pulled[] = [];
  const copies: Copy[] = [];
  for (const { eventId, event = '', deliveryId, state, note } of rows
    .toSorted(inVersionOrder)
    .map((row) => ({ ...row, note: objectionTo(row, options.test) }))) {
    if (note) left.push({ eventId, outcome: 'left', note });
    else {
      const row = received({ text: event, value: JSON.parse(event) }, deliveryId, local.now());
      copies.push({ row, isTest: state === 'test' });
    }
  }
  const streams = groupBy(copies, ({ row }) => row.stream);
  const done = await mapWithProgress(local, 'Copying', streams, (stream) => copyStream(local, stream, options));
  return [...done.flat(), ...left];
}

async function copyStream(local: Operator, copies: readonly Copy[], options: CopyOptions): Promise<Pulled[]> {
  const results: Pulled[] = [];
  const rings: InboxRow[] = [];
  let isFirst = true;
  for (const [at, copy] of copies.entries()) {
    const { eventId } = copy.row;
    const known = await local.inbox.get(eventId);
    const objection = known && localObjection(known, copy.row);
    if (objection) {
      results.push({ eventId, outcome: 'left', note: objection });
      continue;
    }
    const runs = !known || !options.following;
    // Each test event may have the same version as the last.
    const setsBack = runs && isFirst && (!options.following || copy.isTest);
    const setBack = setsBack ? await setStateBack(local, copy.row, options.by) : undefined;
    isFirst &&= !runs;
    // Twins run in the order of their arrival, which the clock alone may not tell apart.
    const row = { ...copy.row, receivedAt: copy.row.receivedAt + at };
    const { stored, ...result } = known ? await reuse(local, known, options) : await admit(local, row, options);
    if (isUnfinished(stored)) {
      await local.entries.add(stored);
      rings.push(stored);
    }
    results.push({ ...result, note: setBack ?? result.note });
  }
  const last = rings.findLast((row) => isOfSubscription(row) && !options.waiting?.has(row.eventId));
  if (last) await passGapsBelow(local, last);
  await local.doorbell.ringAll(rings);
  return results;
}

function localObjection(known: InboxRow, row: PendingRow): string | undefined {
  if (digestOf(known) !== digestOf(row)) return 'the local inbox has other content under this id';
  return known.event === undefined ? 'it was here before, and its local content was erased or has expired' : undefined;
}

/** An event runs in full only if it moves the version. Says what was done, if anything. */
function setStateBack(local: Operator, row: PendingRow, by: string): Promise<string | undefined> {
  const { stream, resourceId, version } = row;
  return whenFree(local, { stream, resourceId }, async (snapshot) => {
    const { head } = snapshot;
    if ((head.version ?? -1) < version && (head.offered ?? -1) <= version) return undefined;
    await saveHead(local, snapshot, replaced(head, local.now(), by));
    return `the local state was at version ${head.version ?? head.offered}, and starts again from this event`;
  });
}

type Stored = Pulled & { readonly stored?: InboxRow };

async function admit(local: Operator, row: PendingRow, { waiting, by }: CopyOptions): Promise<Stored> {
  const { eventId } = row;
  const head = await local.subscriptions.head(row.stream);
  const isLate = row.version < (head.version ?? -1);
  const waits = Boolean(waiting?.has(eventId));
  // A late one counts as a replay, which is never superseded.
  const copy = withHistory({ ...row, replays: isLate ? 1 : undefined }, 'pulled', { at: local.now(), by });
  const admission = await local.inbox.admit(copy);
  if (admission.outcome !== 'new') return { eventId, outcome: 'known' };
  const late = `the local state is at version ${head.version}, so only its reaction runs, as stale`;
  const held = waits ? 'it waits for a missing version, as at the source' : undefined;
  return { eventId, outcome: 'copied', stored: admission.row, note: isLate ? late : held };
}

async function reuse(local: Operator, known: InboxRow, { following, waiting, by }: CopyOptions): Promise<Stored> {
  const { eventId } = known;
  const moment = { at: local.now(), by };
  const changed = await local.inbox.change(eventId, (row) => {
    if (row.event === undefined) return undefined;
    if (row.state === 'held') return waiting?.has(eventId) ? undefined : released(row, moment);
    return following ? undefined : replayed(row, moment);
  });
  return { eventId, outcome: following ? 'known' : 'again', stored: changed ?? known };
}
