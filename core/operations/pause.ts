// Stops and starts the handlers. Deliveries are acknowledged and stored all the while.
import { UserError } from '../errors';
import { firstOf, inBatches } from '../queries/merge';
import type { Pause, Pauses } from '../store/control';
import type { DueRow } from '../store/inbox';
import { RINGS_PER_CALL } from '../store/queue';
import { type Head, isHead } from '../store/subscriptions';
import { isLive, LEASE_MARGIN } from '../stream/lease';
import { NO_PAUSES, PAUSE_TAKES } from '../stream/pause';
import { RING_GRACE } from '../stream/transitions';
import { collect, mapWithProgress, type Operator, untilEnded } from './operator';

export const DEFAULT_PAUSE = 3_600_000;

/** Enough to cover any event that is still being retried or held. */
const PAUSES_KEPT = 50;
/** For the difference between two machines' clocks. */
const MARGIN = 1000;

/** An event that runs, or is free to, is due now or within the time that its ring may take. */
/** The sweeper rings for any that are left. */
const MAX_RUNG = 100_000;

function dueRows({ inbox, now, progress }: Operator): Promise<DueRow[]> {
  return progress('Reading what is due', undefined, () => firstOf(inbox.withWorkBy(now() + RING_GRACE), MAX_RUNG));
}

export async function planPause({ control, now }: Operator, alarmAfter: number): Promise<string[]> {
  const current = (await control.read()).pauses?.current;
  return [
    current
      ? `${current.by} paused the handlers at ${new Date(current.from).toISOString()}. This will keep them paused.`
      : 'This will stop the handlers. Deliveries are still acknowledged and stored, and the client still answers from them, but none of your code will run.',
    `A pause never ends by itself. An alarm goes off if it lasts past ${new Date(now() + alarmAfter).toISOString()}.`,
  ];
}

export async function planResume({ control }: Operator): Promise<string[]> {
  const current = (await control.read()).pauses?.current;
  refuseDuringRestore(current);
  if (!current) return ['The handlers are not paused. This will only ring for the events that are due.'];
  return [
    `This will end the pause that ${current.by} began at ${new Date(current.from).toISOString()}, and run what has waited.`,
  ];
}

/** Returns once no handler is running. Run again during a pause, it only moves the time of the alarm. */
export async function carryOutPause(operator: Operator, alarmAfter: number, by: string): Promise<Pause> {
  const { control, now } = operator;
  let pause: Pause = { from: now(), by, alarmAt: now() + alarmAfter };
  await control.changePauses(({ current, past } = NO_PAUSES) => {
    pause = { ...(current ?? pause), alarmAt: pause.alarmAt, restore: current?.restore && 'keeps the pause' };
    return { current: pause, past };
  });
  await waitForHandlers(operator);
  return pause;
}

/** Follows a write to the control rows. Waits for every run that may have begun without seeing it. */
export async function waitForHandlers(operator: Operator): Promise<void> {
  await operator.sleep(PAUSE_TAKES + MARGIN);
  const heads = headsWhileHandlersMayRun(operator);
  const leased = await collect(operator, 'Looking for handlers', heads, ({ stream, lease }) => {
    return isLive(lease, operator.now()) && { stream, owner: lease?.owner };
  });
  await mapWithProgress(operator, 'Waiting for handlers', leased, ({ stream, owner }) =>
    untilEnded(operator, stream, owner),
  );
}

/**
 * A scan is consistent, where the index of due rows may not yet show the event that a handler is running for. On a
 * large table it stops early: once the processor's time-out has passed, Lambda has ended every handler.
 */
async function* headsWhileHandlersMayRun({
  subscriptions,
  processorTimeout = Infinity,
  now,
}: Operator): AsyncIterable<Head> {
  const allEndedAt = now() + processorTimeout + LEASE_MARGIN;
  for await (const row of subscriptions.scan()) {
    if (now() > allEndedAt) return;
    if (isHead(row)) yield row;
  }
}

/** Returns how many events it has rung for. It rings also if there was no pause: an earlier run may have been stopped. */
export async function carryOutResume(operator: Operator): Promise<number> {
  await operator.control.changePauses((pauses = NO_PAUSES) => {
    refuseDuringRestore(pauses.current);
    return endedPause(pauses, operator.now());
  });
  return ringDue(operator);
}

function refuseDuringRestore(pause: Pause | undefined): void {
  if (!pause?.restore) return;
  throw new UserError(
    'A restore has not finished, so handlers could run a finished event again. Wait for it, or run "gvhook restore" again.',
  );
}

/** Undefined if there is no pause. */
export function endedPause({ current, past }: Pauses, now: number): Pauses | undefined {
  return current && { past: [...past, { from: current.from, to: now }].slice(-PAUSES_KEPT) };
}

/** Returns how many events it has rung for. */
export async function ringDue(operator: Operator): Promise<number> {
  const due = (await dueRows(operator)).sort((a, b) => a.dueAt - b.dueAt);
  await operator.progress('Ringing', due.length, async (tick) => {
    // Only a few at a time, since each may be large.
    for await (const batch of inBatches(due, RINGS_PER_CALL)) {
      // The index does not name the customer, whose groups the messages go in.
      const rows = await operator.inbox.getMany(batch.map(({ eventId }) => eventId));
      await operator.doorbell.ringAll(rows.sort((a, b) => (a.dueAt ?? 0) - (b.dueAt ?? 0)));
      for (const _ of batch) tick();
    }
  });
  return due.length;
}
