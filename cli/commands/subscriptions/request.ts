// resync and reconcile: show the plan, ask, wait for the processor, and say what came of it.
import { count } from '../../../core/count';
import { carryOutReconcile, planReconcile } from '../../../core/operations/reconcile';
import type { SubscriptionPlan, SubscriptionSelection } from '../../../core/operations/requests';
import { carryOutResync, planResync } from '../../../core/operations/resync';
import { connect, operatorName, requireThisRelease, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, firstFew, output } from '../../terminal/terminal';

type Options = TargetOptions & ConfirmOptions & Omit<SubscriptionSelection, 'ids'>;

interface Problem {
  readonly subscriptionId: string;
  readonly reason: string;
}

export async function resync(ids: string[], options: Options): Promise<void> {
  const connection = requireThisRelease(await connect(options));
  const plan = await planResync(connection, { ...options, ids });
  if (!(await ask('resync', plan, options))) return;
  const result = await carryOutResync(connection, plan.chosen, await operatorName(connection));
  report('resync', plan, options, result, result.failing, [`Gave onChange ${count(result.resynced, 'subscription')}.`]);
}

export async function reconcile(ids: string[], options: Options): Promise<void> {
  const connection = requireThisRelease(await connect(options));
  const plan = await planReconcile(connection, { ...options, ids });
  if (!(await ask('reconcile', plan, options))) return;
  const result = await carryOutReconcile(connection, plan.chosen, await operatorName(connection));
  report('reconcile', plan, options, result, result.unsettled, [
    ...firstFew(result.updated, (shown) =>
      shown.map((each) => `  ${each.subscriptionId} is now at version ${each.version}.`),
    ),
    `${count(result.updated.length, 'subscription')} had a newer state, and ${result.unchanged} had not changed.`,
  ]);
}

/** False if it stops here, having said why. */
async function ask(action: string, plan: SubscriptionPlan, options: Options): Promise<boolean> {
  const { chosen, notes } = plan;
  const listed = firstFew(chosen, (shown) => shown.map(({ subscriptionId }) => `  ${subscriptionId}`));
  const lines = [`This will ${action} ${count(chosen.length, 'subscription')}:`, ...listed, ...notes];
  if (chosen.length > 0 && (await agree(options, lines))) return true;
  report(action, plan, options, { waiting: 0 }, [], chosen.length > 0 ? [] : [`There is nothing to ${action}.`]);
  return false;
}

function report(
  action: string,
  { chosen, refused }: SubscriptionPlan,
  options: Options,
  result: { readonly waiting: number },
  problems: readonly Problem[],
  summary: readonly string[],
): void {
  const list = (all: readonly Problem[], start: string): string[] =>
    firstFew(all, (shown) => shown.map(({ subscriptionId, reason }) => `${start}${subscriptionId}: ${reason}`));
  output(
    options,
    { action, dryRun: Boolean(options.dryRun), count: chosen.length, ...result, skipped: refused },
    () => [
      ...list(refused, `Cannot ${action} `),
      ...list(problems, ''),
      ...summary,
      ...(result.waiting > 0 ? [`The receiver is paused, so ${result.waiting} will run after gvhook resume.`] : []),
    ],
  );
  if (refused.length + problems.length > 0) process.exitCode = 1;
}
