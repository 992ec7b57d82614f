// Puts a subscription's rows in the order of its states, from what each row records. It reads nothing.
import { type JsonObject, parseExact } from '../protocol/exact-json';
import { IMPORTED, type InboxRow, isFinished, isUnfinished, lastSetStateAt } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { isInTheWay } from '../stream/plan';
import { changesBetween, type FieldChange } from './changes';
import { dataOf } from './event-summary';

/** A row's place in the history. A row that set the state twice has two. */
export interface Place {
  /** Absent for the stored state, if no row that is kept brought it. */
  readonly row?: InboxRow;
  readonly version: number;
  /** Whether `data` became the stored state. */
  readonly applied: boolean | 'unknown';
  readonly data?: JsonObject;
  readonly at: number;
  /** It brought the state that is stored now. */
  readonly current?: boolean;
  /** `import --replace` later went back to its version, or below. */
  readonly undone?: boolean;
  /** Against the state that was stored before it, for one that was applied or waits to be. */
  readonly changed?: { readonly sinceVersion: number; readonly fields: readonly FieldChange[] };
  /** The state that was stored before it is not on record. */
  readonly followsUnknown?: boolean;
}

/** In rounds, each in order of version. Only an `import --replace` that goes back starts another round. */
export function stateHistory(head: HeadFields, rows: readonly InboxRow[]): Place[][] {
  const places = withCurrent(
    head,
    rows.flatMap((row) => placesOf(head, row)),
  );
  const rounds = head.replaced ? inRounds(places) : [withUnknownsSettled(places)];
  const ordered = rounds.map((round) => round.sort((a, b) => a.version - b.version || rankOf(a) - rankOf(b)));
  return withChanges(head, ordered);
}

/** Within a version, the row that set the state comes before its twins. */
function rankOf({ applied }: Place): number {
  return applied === true ? 0 : 1;
}

function placesOf({ lastCommit, storedAt = 0 }: HeadFields, row: InboxRow): Place[] {
  const place = { row, version: row.version, data: dataOf(row) };
  const at = isFinished(row) ? (row.finishedAt ?? row.receivedAt) : Infinity;
  const recorded = Array.isArray(row.setStateAt) ? row.setStateAt : [];
  // The head is written first, so the row of the last commit may not say so yet.
  const isJustCommitted =
    isUnfinished(row) &&
    lastCommit?.moved &&
    lastCommit.eventId === row.eventId &&
    lastCommit.replays === (row.replays ?? 0);
  const times: number[] = isJustCommitted ? [...recorded, storedAt] : recorded;
  if (times.length > 0) return times.map((time) => ({ ...place, at: time, applied: true }));
  if (row.setStateAt === 'unknown')
    return [{ ...place, at: lastSetStateAt(row) ?? row.receivedAt, applied: 'unknown' }];
  return row.eventType === IMPORTED ? [] : [{ ...place, at, applied: false }];
}

function withCurrent({ version, summary, storedAt = 0 }: HeadFields, places: readonly Place[]): Place[] {
  if (version === undefined) return [...places];
  const stored = summary === undefined ? undefined : parseExact(summary);
  const fits = (place: Place): boolean =>
    place.version === version && !(stored && place.data && changesBetween(stored, place.data).length > 0);
  const fitting = places.filter(fits).sort((a, b) => a.at - b.at);
  const current =
    fitting.findLast(({ applied }) => applied === true) ?? fitting.find(({ applied }) => applied === 'unknown');
  if (!current && !stored) return [...places];
  const marked: Place = { version, at: storedAt, ...current, data: stored, applied: true, current: true };
  return current ? places.map((place) => (place === current ? marked : place)) : [...places, marked];
}

/** With no replace, each version was stored once at most. That settles most rows that do not say what they did. */
function withUnknownsSettled(places: readonly Place[]): Place[] {
  return places.map((place) => {
    if (place.applied !== 'unknown') return place;
    const rivals = places.filter((other) => other !== place && other.version === place.version && other.applied);
    if (rivals.some(({ applied }) => applied === true)) return { ...place, applied: false };
    // One that was replayed may have been superseded at first.
    return rivals.length === 0 && !place.row?.replays ? { ...place, applied: true } : place;
  });
}

function inRounds(places: readonly Place[]): Place[][] {
  // A replace from a slow clock has the very time of the state that it replaced.
  const isImport = ({ row }: Place): number => Number(row?.eventType === IMPORTED);
  const states = places
    .filter(({ applied }) => applied)
    .sort(
      (a, b) =>
        Number(a.current ?? 0) - Number(b.current ?? 0) ||
        a.at - b.at ||
        isImport(a) - isImport(b) ||
        a.version - b.version,
    );
  const startsRound = ({ version, applied }: Place, before: Place | undefined): boolean =>
    !before || version < before.version || (version === before.version && applied === true);
  const rounds: Place[][] = [];
  for (const [at, state] of states.entries()) {
    if (startsRound(state, states[at - 1])) rounds.push([]);
    rounds.at(-1)?.push(state);
  }
  const rest = places.filter(({ applied }) => !applied);
  if (rounds.length === 0) return [rest];
  for (const place of rest) (rounds.findLast(([first]) => (first?.at ?? 0) <= place.at) ?? rounds[0])?.push(place);
  return rounds;
}

function withChanges(head: HeadFields, rounds: readonly Place[][]): Place[][] {
  const starts = rounds.map((round) => round.find(({ applied }) => applied)?.version ?? Infinity);
  let before: Place | undefined;
  return rounds.map((round, at) => {
    const wentBackTo = Math.min(...starts.slice(at + 1));
    return round.map((place) => {
      const { row, version, applied, data } = place;
      const waits = !applied && isUnfinished(row) && isInTheWay(head, row);
      const undone = (applied === true && version >= wentBackTo) || undefined;
      const last = before;
      if (applied) before = place;
      if (!last || !data || (applied !== true && !waits)) return { ...place, undone };
      // Imports once left no row, so one may lie between a row of that time and a version that does not follow it.
      const mayHideImport = last.row?.setStateAt === 'unknown' && !last.current && version !== last.version + 1;
      if (last.applied !== true || !last.data || mayHideImport) return { ...place, undone, followsUnknown: true };
      return { ...place, undone, changed: { sinceVersion: last.version, fields: changesBetween(last.data, data) } };
    });
  });
}
