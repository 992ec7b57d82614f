// Checks that every stream that can move does.
import { isEvent, isFinished, isFromGoodVision, isOfSubscription, positionOf } from '../../core/store/inbox-row';
import { RING_GRACE } from '../../core/stream/transitions';
import { MINUTE } from './scheduler';
import type { World } from './world';

/** Each stream that has unfinished events, with those events in order. */
export function openStreams({ ledger }: World) {
  const unfinished = [...ledger.rows.values()].filter((row) => !isFinished(row));
  return [...new Set(unfinished.map(({ stream }) => stream))].map((stream) => {
    const rows = unfinished.filter((row) => row.stream === stream);
    rows.sort((a, b) => (positionOf(a) < positionOf(b) ? -1 : 1));
    const version = ledger.heads.get(stream)?.version;
    // The first event that would move the version, which the later ones wait for.
    const first = rows.find(
      (row) => isOfSubscription(row) && isEvent(row) && !row.withdrawn && row.version > (version ?? -1),
    );
    return { stream, rows, version, first };
  });
}

function gapEndsAt({ settings, scheduler, pauses }: World, { heldSince, overdueAt = 0 }) {
  if (heldSince === undefined) return 0;
  const paused = scheduler.now - heldSince - pauses.unpausedSince(heldSince, scheduler.now);
  // The product counts a pause from when it was asked for, and the simulation from when it was stored.
  const margin = pauses.touches(heldSince) ? MINUTE : 0;
  return Math.max(heldSince + paused + margin, overdueAt) + settings.gapWindow;
}

/** Between processes: were the queue lost now, the sweeper would still move each stream as soon as it can move. */
export function checkStreamsAreDue(world: World) {
  const { scheduler } = world;
  for (const { stream, rows, version, first } of openStreams(world)) {
    const erased = [...world.ledger.rows.values()].filter((row) => row.stream === stream && !row.event && row.dueAt);
    const rung = [...rows.filter(({ state }) => state !== 'failed'), ...erased];
    const earliest = Math.min(...rung.map(({ dueAt }) => dueAt));
    for (const row of rows) {
      if (row.state === 'failed' || (first && rows.indexOf(row) > rows.indexOf(first))) continue;
      const isInGap = row === first && row.version !== version + 1;
      const movesAt = row.retry?.nextAt ?? (isInGap ? gapEndsAt(world, row) : 0);
      const isDue = earliest <= Math.max(movesAt, scheduler.now) + RING_GRACE;
      scheduler.check(isDue, 'a stream that can move is not due', `${stream} ${row.eventId}`);
    }
  }
}

/** Long after the last fault, an event waits only for an operator. */
export function checkNothingIsStranded(world: World) {
  const { scheduler, settings, userCode, ledger, published } = world;
  const holdsGaps = (version) =>
    userCode.reconciles === 'absent'
      ? settings.onGap === 'hold' && version !== undefined
      : userCode.reconciles === 'never answers';
  const all = [...ledger.rows.values()];
  for (const { stream, rows, version, first } of openStreams(world)) {
    const isErased = (number) =>
      all.some((row) => row.stream === stream && row.version === number && !row.event && isFromGoodVision(row));
    const isInGap = first && first.version !== version + 1 && holdsGaps(version) && !isErased(first.version - 1);
    const waitsWithReason = first?.state === 'failed' || isInGap;
    for (const row of rows) {
      const mayBeHeld = waitsWithReason && rows.indexOf(row) >= rows.indexOf(first);
      scheduler.check(row.state !== 'pending', 'an event is still pending', row.eventId);
      scheduler.check(row.state !== 'held' || mayBeHeld, 'an event is held for no reason', row.eventId);
    }
  }
  for (const { eventId, state, event } of all.filter(isEvent)) {
    scheduler.check(state !== 'processed' || !event || published.has(eventId), 'an event was not published', eventId);
  }
}
