// Runs the planner ahead, in memory, as if every handler succeeded at once. It stops at a gap.
import { type InboxRow, isUnfinished } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { committed, contradictedBy } from './head-transitions';
import { plan } from './plan';
import type { Facts, StandingPolicy } from './standing';

/** Whether a gap is passed is for the processor to say. */
const WAITING_FOR_EVER = { gapWindow: Infinity, onGap: 'hold', canReconcile: false } as const;

/** The head that the stream will reach, and the rows that will then be left. */
export function foresee(facts: Facts, policy: StandingPolicy, now: number): Facts {
  let head: HeadFields = facts.head;
  // An erased row stays, since it tells that its version need not be waited for.
  const rows = facts.rows.filter((row) => isUnfinished(row) || row.event === undefined).map(neverTried);
  for (;;) {
    const seen = { head: { ...head, lease: undefined, lastCommit: undefined }, rows, control: {} };
    const step = plan(seen, { ...policy, ...WAITING_FOR_EVER }, now);
    if (step.do === 'pass') head = { ...head, coveredTo: step.to };
    else if (step.do === 'run' || step.do === 'supersede') {
      const { row } = step;
      if (step.contradiction) head = { ...head, ...contradictedBy(head, row, row.receivedAt) };
      if (step.do === 'run') head = { ...head, ...committed(head, row, step.run, { at: row.receivedAt }) };
      rows.splice(rows.indexOf(row), 1);
    } else return { ...facts, head, rows };
  }
}

function neverTried(row: Stored<InboxRow>): Stored<InboxRow> {
  return isUnfinished(row) && row.retry ? { ...row, state: 'pending', retry: undefined } : row;
}
