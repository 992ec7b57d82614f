// One runner at a time. User code runs only under a lease on its stream's head, and the commit gives the lease up.
//
//   take ──── user code ──── commit, or record the failure and release      deadline ─ margin ─┤ until
//
// Lambda ends the process at the deadline, so a lease that is found after `until` has no owner left.
import { randomUUID } from 'node:crypto';
import type { HeadFields, Lease } from '../store/subscriptions';
import type { Row, Snapshot } from './look';
import { PAUSE_TAKES } from './pause';
import type { Runner } from './processor';
import { tellOnError } from './user-code';
import { Overtaken, saveHead } from './writes';

/** For the difference between two machines' clocks, and for a write that is still on its way. */
export const LEASE_MARGIN = 1000;

/** The waits before each further attempt at a write that must not be given up lightly. */
const INSIST_AFTER = [50, 200, 500, 1000, 2000, 4000];

/** The snapshot, with the head as it is under the lease. */
export type Leased = Snapshot & { readonly owner: string };

export function isLive(lease: Lease | undefined, now: number): boolean {
  return lease !== undefined && now < lease.until;
}

/** `fields` are written with the lease, and so before any user code. */
export async function takeLease(
  runner: Runner,
  snapshot: Snapshot,
  { row, ...purpose }: Pick<Lease, 'reconciling'> & { readonly row: Row },
  fields: HeadFields = {},
): Promise<Leased> {
  const { forwardingRotatedAt } = snapshot.control;
  await runner.forwarder?.prepare(forwardingRotatedAt).catch(async (error: unknown) => {
    await tellOnError(runner, 'forwardTo', row, error);
    throw error;
  });
  const revision = randomUUID();
  // Short, because the head should stay within one write unit.
  const owner = revision.slice(0, 8);
  const lease = { eventId: row.eventId, ...purpose, owner, until: runner.deadline + LEASE_MARGIN };
  const head = await insist(runner, () => saveHead(runner, snapshot, { ...fields, lease }, revision));
  const leased = { ...snapshot, head, owner };
  if (runner.now() - snapshot.readAt < PAUSE_TAKES) return leased;

  // That was slow, so a pause may have begun, or the forwarding key been replaced, without waiting for this lease.
  const control = await insist(runner, () => runner.control.read());
  const isRotated = runner.forwarder && control.forwardingRotatedAt !== forwardingRotatedAt;
  if (!control.pauses?.current && !isRotated) return leased;
  await endLease(runner, leased, { offered: snapshot.head.offered });
  throw new Overtaken();
}

/** Writes `fields` and gives the lease up, in one write. */
export function endLease(runner: Runner, leased: Leased, fields: HeadFields = {}): Promise<HeadFields> {
  const revision = randomUUID();
  return insist(runner, () => saveHead(runner, leased, { ...fields, lease: undefined }, revision));
}

/** Tries again while there is time. A lease left to expire would make trouble with the store look like a death. */
export async function insist<T>({ now, sleep, deadline }: Runner, write: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      const wait = INSIST_AFTER[attempt];
      if (error instanceof Overtaken || wait === undefined || now() + wait >= deadline) throw error;
      await sleep(wait);
    }
  }
}
