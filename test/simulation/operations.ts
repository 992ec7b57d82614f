// What an operator does. To add an operation, add a line to OPERATIONS.
import { UserError } from '../../core/errors';
import { carryOutErase, isEmpty, planErase } from '../../core/operations/erase';
import { type EventAction, withoutObjection } from '../../core/operations/event-action';
import { carryOutImport, planImport } from '../../core/operations/import';
import type { Operator } from '../../core/operations/operator';
import { carryOutPause, carryOutResume } from '../../core/operations/pause';
import { readmit } from '../../core/operations/readmit';
import { carryOutReconcile, planReconcile } from '../../core/operations/reconcile';
import { release } from '../../core/operations/release';
import { replay } from '../../core/operations/replay';
import { carryOutResync, planResync } from '../../core/operations/resync';
import { skip } from '../../core/operations/skip';
import { exportLines, restoreLines } from '../support/backup';
import { HOUR, MINUTE, SECOND } from './scheduler';
import { customerOf } from './sender';
import type { World } from './world';

const BY = 'operator';

/** Chooses what to work on, and returns the command, which is run again for as long as it is killed or fails. */
type Operation = (world: World, subscriptionId: string) => (operator: Operator) => Promise<unknown>;

export const OPERATIONS: Record<string, Operation> = {
  replay: (world) => onEvents(world, replay, someEvents(world, ['failed', 'superseded', 'processed', 'pending'])),
  release: (world) => onEvents(world, release, someEvents(world, ['held'])),
  skip: (world) =>
    onEvents(
      world,
      skip,
      someEvents(world, ['failed', 'pending'], (row) => row.retry),
    ),
  readmit: (world) => async (operator) => {
    const done = await onEvents(world, readmit(world.sender.recheck), { ids: [], state: ['quarantined'] })(operator);
    for (const { eventId } of withoutObjection(done)) world.ledger.acknowledged(eventId);
  },
  import: (world, id) => importing(world, id, false),
  'import --replace': (world, id) => {
    const replace = importing(world, id, true);
    return async (operator) => {
      const [{ toReplay }] = await replace(operator);
      if (toReplay.length > 0) await onEvents(world, replay, { ids: toReplay })(operator);
    };
  },
  erase: (world, id) => async (operator) => {
    const finishedAtOnce = world.erasure.begin(id);
    const plan = await planErase(operator, customerOf(id));
    if (isEmpty(plan)) return finishedAtOnce();
    await readPlan(world, operator);
    const finished = world.erasure.begin(id);
    await carryOutErase(operator, plan, BY);
    finished();
  },
  pause:
    ({ pauses, commands, dice }) =>
    async (operator) => {
      const returned = pauses.beginPause();
      await carryOutPause(operator, HOUR, BY);
      returned();
      commands.runAfter(dice.below(dice.pick([SECOND, MINUTE, 10 * MINUTE, 30 * MINUTE])), 'resume');
    },
  resume:
    ({ pauses, commands }) =>
    async (operator) => {
      const returned = pauses.beginResume();
      const rung = new Set<string>();
      const ringAll = async (rows) => {
        await operator.doorbell.ringAll(rows);
        for (const { eventId } of rows) rung.add(eventId);
      };
      try {
        await carryOutResume({ ...operator, doorbell: { ...operator.doorbell, ringAll } });
        returned(rung);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        // It is refused until a restore has finished.
        commands.runAfter(5 * MINUTE, 'resume');
      }
    },
  restore: ({ dice }) => {
    let lines: string[];
    return async (operator) => {
      // A restore that is run again reads the same file.
      if (!lines) {
        lines = await exportLines(operator);
        await operator.sleep(dice.below(dice.pick([SECOND, MINUTE, 8 * MINUTE])));
      }
      await restoreLines(operator, lines);
    };
  },
  resync: (world, id) => {
    const selection = someSubscriptions(world, id);
    return async (operator) => {
      const { chosen } = await planResync(operator, selection);
      await readPlan(world, operator);
      const returned = world.requests.beginResync(chosen);
      returned(await carryOutResync(pollingRarely(operator), chosen, BY));
    };
  },
  reconcile: (world, id) => {
    const selection = someSubscriptions(world, id);
    return async (operator) => {
      const { chosen } = await planReconcile(operator, selection);
      await readPlan(world, operator);
      world.requests.reconciled(await carryOutReconcile(pollingRarely(operator), chosen, BY));
    };
  },
};

/** The stream moves on while the operator makes up their mind. */
function readPlan({ dice }: World, operator: Operator) {
  return operator.sleep(dice.below(dice.pick([1, 1, 3 * SECOND, 2 * MINUTE])));
}

/** To keep a run cheap, each wait is twice as long as the last. */
function pollingRarely(operator: Operator): Operator {
  let waits = 0;
  return { ...operator, sleep: (milliseconds) => operator.sleep(Math.min(milliseconds * 2 ** waits++, MINUTE)) };
}

function someSubscriptions({ dice }: World, id: string) {
  return dice.pick([{ ids: [id] }, { ids: [], organization: customerOf(id) }, { ids: [], all: true }]);
}

/** One by its id, or all in one of these states. */
function someEvents({ dice, ledger }: World, states: string[], fits = (_row) => true) {
  const row = dice.pick([...ledger.rows.values()].filter((row) => states.includes(row.state) && fits(row)));
  return row && dice.chance(0.7) ? { ids: [row.eventId] } : { ids: [], state: [row?.state ?? dice.pick(states)] };
}

function onEvents(world: World, action: EventAction, selection) {
  return async (operator: Operator) => {
    const { choices } = await action.plan(operator, selection);
    await readPlan(world, operator);
    return action.carryOut(operator, withoutObjection(choices), BY);
  };
}

function importing(world: World, id: string, replace: boolean) {
  const version = 1 + world.dice.below(world.sender.latest.get(id) + 2);
  return async (operator: Operator) => {
    // What an operator imports after an erase is new content, even from the same file.
    const value = world.sender.eventOf(id, version, `${id}import${world.scheduler.now}_${version}_${replace}`).data;
    const request = { summaries: [{ value, text: JSON.stringify(value) }], replace };
    const plan = await planImport(operator, request);
    await readPlan(world, operator);
    await carryOutImport(operator, request, BY);
    return plan;
  };
}
