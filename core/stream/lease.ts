// One runner at a time. User code runs only under a lease on its stream's head, and the commit gives the lease up.
//
//   take ──── user code ──── commit, or record the failure and release      deadline ─ margin ─┤ until
//
// Lambda ends the process at the deadline, so a lease that is found after `until` has no owner left.
import { randomUUID } from 'node:crypto';
import type { Head, HeadFields, Lease } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { PAUSE_TAKES } from './pause';
import { Overtaken, type Runner, saveHead } from './processor';
import type { View } from './view';

/** For the difference between two machines' clocks, and for a write that is still on its way. */
export const LEASE_MARGIN = 1000;

/** The waits before each further attempt at a write that must not be given up lightly. */
const INSIST_AFTER = [50, 200, 500, 1000, 2000, 4000];

interface Leased {
  readonly stream: string;
  readonly head: Stored<Head>;
  readonly owner: string;
}

export function isLive(lease: Lease | undefined, now: number): boolean {
  return lease !== undefined && now < lease.until;
}

/** `fields` are written with the lease, and so before any user code. */
export async function takeLease(
  runner: Runner,
  view: View,
  purpose: Pick<Lease, 'eventId' | 'reconciling'>,
  fields: HeadFields = {},
): Promise<Leased> {
  const { forwardingRotatedAt } = runner.pauseWatch.state;
  await runner.forwarder?.prepare(forwardingRotatedAt);
  const revision = randomUUID();
  // Short, because the head should stay within one write unit.
  const owner = revision.slice(0, 8);
  const lease = { ...purpose, owner, until: runner.deadline + LEASE_MARGIN };
  const head = await insist(runner, () => saveHead(runner, view, { ...fields, lease }, revision));
  const leased = { stream: view.stream, head, owner };
  const isPaused = await insist(runner, () => runner.pauseWatch.isPaused(PAUSE_TAKES));
  // A rotation of the forwarding key since `prepare` also means starting again.
  if (!isPaused && runner.pauseWatch.state.forwardingRotatedAt === forwardingRotatedAt) return leased;
  await endLease(runner, leased, { offered: view.head?.offered });
  throw new Overtaken();
}

/** Writes `fields` and gives the lease up, in one write. */
export async function endLease(runner: Runner, leased: Leased, fields: HeadFields = {}): Promise<void> {
  const revision = randomUUID();
  try {
    await insist(runner, () => saveHead(runner, leased, { ...fields, lease: undefined }, revision));
  } catch (error) {
    if (error instanceof Overtaken) await abandon(runner, leased);
    throw error;
  }
}

/** Release 0.1.0 writes a head without regard to its lease. What it wrote stands, and ours is dropped. */
async function abandon(runner: Runner, { stream, owner }: Leased): Promise<void> {
  const { head } = await runner.subscriptions.read(stream, 0);
  if (head?.lease?.owner === owner) await saveHead(runner, { stream, head }, { lease: undefined });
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
