// What each action says before it asks, and once it is done.
import { count } from '../count';
import { isoTime } from '../iso-time';
import { columns, firstFew } from '../text-lines';
import { type Choice, type EventAction, type Selection, withoutObjection } from './event-action';
import type { Operator } from './operator';
import { carryOutPause, carryOutResume, planPause, planResume } from './pause';
import { carryOutReconcile, planReconcile } from './reconcile';
import type { SubscriptionPlan, SubscriptionSelection } from './requests';
import { carryOutResync, planResync } from './resync';

export interface Report {
  /** Nothing was refused, and nothing failed. */
  readonly ok: boolean;
  /** Some of it has yet to run. */
  readonly isWaiting?: boolean;
  readonly lines: readonly string[];
}

interface Outcome extends Report {
  /** The same for a program. */
  readonly fields: object;
  /** The events that it has left for the processor to run. */
  readonly queued?: readonly string[];
}

export interface Proposal {
  /** What to show before asking. Empty if there is nothing to do. */
  readonly lines: readonly string[];
  /** What will be left alone, and why. */
  readonly refusals: readonly string[];
  /** The outcome if it is not carried out. */
  readonly unchanged: Outcome;
  carryOut(operator: Operator, by: string): Promise<Outcome>;
}

interface Problem {
  readonly subscriptionId: string;
  readonly reason: string;
}

export async function proposeForEvents(
  planner: Operator,
  verb: string,
  action: EventAction,
  selection: Selection,
): Promise<Proposal> {
  const { choices, notes } = await action.plan(planner, selection);
  const chosen = withoutObjection(choices);
  const listed = firstFew(chosen, (shown) =>
    columns(shown.map((each) => ['', each.eventId, each.state, each.resourceId, `version ${each.version}`])),
  );
  const outcome = (done: readonly Choice[], summary: readonly string[] = []): Outcome => {
    const results = [...done, ...choices.filter(({ objection }) => objection)];
    const eventIds = withoutObjection(results).map(({ eventId }) => eventId);
    const skipped = results.flatMap(({ eventId, objection }) => (objection ? { eventId, reason: objection } : []));
    return {
      ok: skipped.length === 0,
      lines: [...skipped.map(({ eventId, reason }) => `Cannot ${verb} ${eventId}: ${reason}.`), ...summary],
      fields: { action: verb, count: eventIds.length, eventIds, skipped, notes },
    };
  };
  return {
    lines: chosen.length > 0 ? [`This will ${verb} ${count(chosen.length, 'event')}:`, ...listed, ...notes] : [],
    refusals: outcome(chosen).lines,
    unchanged: outcome(chosen, choices.length === 0 ? [`There is nothing to ${verb}.`] : []),
    async carryOut(operator, by) {
      const done = await action.carryOut(operator, chosen, by);
      const changed = withoutObjection(done);
      const queued = changed.filter(({ state }) => state === 'pending').map(({ eventId }) => eventId);
      const finished = changed.length - queued.length;
      const summary = [
        ...(finished > 0 ? [`Done for ${count(finished, 'event')}.`] : []),
        ...(queued.length > 0 ? [`Queued ${count(queued.length, 'event')}.`] : []),
      ];
      return { ...outcome(done, summary), queued };
    },
  };
}

export async function proposeResync(planner: Operator, selection: SubscriptionSelection): Promise<Proposal> {
  const plan = await planResync(planner, selection);
  return forSubscriptions('resync', plan, async (operator, by) => {
    const result = await carryOutResync(operator, plan.chosen, by);
    return requestOutcome('resync', plan, result, result.failing, [
      `Gave onChange ${count(result.resynced, 'subscription')}.`,
    ]);
  });
}

export async function proposeReconcile(planner: Operator, selection: SubscriptionSelection): Promise<Proposal> {
  const plan = await planReconcile(planner, selection);
  return forSubscriptions('reconcile', plan, async (operator, by) => {
    const result = await carryOutReconcile(operator, plan.chosen, by);
    return requestOutcome('reconcile', plan, result, result.unsettled, [
      ...firstFew(result.updated, (shown) =>
        shown.map((each) => `  ${each.subscriptionId} is now at version ${each.version}.`),
      ),
      `${count(result.updated.length, 'subscription')} had a newer state, and ${result.unchanged} had not changed.`,
    ]);
  });
}

function forSubscriptions(action: string, plan: SubscriptionPlan, carryOut: Proposal['carryOut']): Proposal {
  const { chosen, refused, notes } = plan;
  const listed = firstFew(chosen, (shown) => shown.map(({ subscriptionId }) => `  ${subscriptionId}`));
  const hasWork = chosen.length > 0;
  return {
    lines: hasWork ? [`This will ${action} ${count(chosen.length, 'subscription')}:`, ...listed, ...notes] : [],
    refusals: problemLines(refused, `Cannot ${action} `),
    unchanged: requestOutcome(action, plan, { waiting: 0 }, [], hasWork ? [] : [`There is nothing to ${action}.`]),
    carryOut,
  };
}

function requestOutcome(
  action: string,
  { chosen, refused }: SubscriptionPlan,
  result: { readonly waiting: number },
  problems: readonly Problem[],
  summary: readonly string[],
): Outcome {
  return {
    ok: refused.length + problems.length === 0,
    isWaiting: result.waiting > 0,
    lines: [
      ...problemLines(refused, `Cannot ${action} `),
      ...problemLines(problems, ''),
      ...summary,
      ...(result.waiting > 0 ? [`The receiver is paused, so ${result.waiting} will run once it is resumed.`] : []),
    ],
    fields: { action, count: chosen.length, ...result, skipped: refused },
  };
}

function problemLines(problems: readonly Problem[], start: string): string[] {
  return firstFew(problems, (shown) =>
    shown.map(({ subscriptionId, reason }) => `${start}${subscriptionId}: ${reason}`),
  );
}

const NOTHING_REFUSED = { refusals: [], unchanged: { ok: true, lines: [], fields: {} } };

export async function proposePause(planner: Operator, alarmAfter: number, howToResume: string): Promise<Proposal> {
  return {
    ...NOTHING_REFUSED,
    lines: await planPause(planner, alarmAfter),
    async carryOut(operator, by) {
      const { from, alarmAt } = await carryOutPause(operator, alarmAfter, by);
      return {
        ok: true,
        lines: [`Paused, and no handler is running. It lasts until you ${howToResume}`],
        fields: { paused: true, since: isoTime(from), alarmAt: isoTime(alarmAt) },
      };
    },
  };
}

export async function proposeResume(planner: Operator): Promise<Proposal> {
  return {
    ...NOTHING_REFUSED,
    lines: await planResume(planner),
    async carryOut(operator) {
      const waiting = await carryOutResume(operator);
      return {
        ok: true,
        lines: [`Running, with ${count(waiting, 'event')} to catch up on.`],
        fields: { paused: false, waiting },
      };
    },
  };
}
