// Carries out a step of plan.ts. Each step writes the head before a row, so it is overtaken if the snapshot no longer
// holds. An alarm is reported before the write: a crash may then repeat it, but cannot lose it.
import { namedError } from '../on-error';
import { ACTIVATED } from '../protocol/events';
import { CHECK, isFromGoodVision, isOfSubscription, isRequest, isUnfinished } from '../store/inbox-row';
import type { HeadFields, Lease } from '../store/subscriptions';
import type { Metrics } from '../telemetry';
import { ask, closeRequest, raiseGapAlarm } from './ask';
import { DIED, recordFailure } from './failure';
import { isBeyondGap } from './gaps';
import { reactsTo } from './handlers';
import { contradictedBy, withOwner } from './head-transitions';
import type { Row, Snapshot } from './look';
import { notConfirmed } from './periodic';
import type { Step } from './plan';
import { idsOf, type Runner } from './processor';
import { isTheSweepers } from './request';
import { ringAt } from './ring-at';
import { finish, run } from './run';
import { finished, noLongerDue } from './transitions';
import { reconcilerOf, tellOnError } from './user-code';
import { moveHead, saveHead, saveRow } from './writes';

export async function perform(
  runner: Runner,
  snapshot: Snapshot,
  step: Exclude<Step, { do: 'wait' | 'nothing' }>,
): Promise<unknown> {
  switch (step.do) {
    case 'run':
      return run(runner, snapshot, step, {
        ...(await noteTurn(runner, snapshot, step)),
        ...(step.lacksActivation && noteLostActivation(runner, step.row)),
      });
    case 'supersede':
      await moveHead(runner, snapshot, await noteTurn(runner, snapshot, step));
      return supersede(runner, step.row);
    case 'hold':
      await saveHead(runner, snapshot, await noteTurn(runner, snapshot, step));
      await saveRow(runner, step.row, step.as);
      if (step.as.state === 'held' && step.row.state !== 'held')
        runner.report('event', { outcome: 'held', ...idsOf(step.row) });
      return ringAt(runner, step.row, step.as.dueAt);
    case 'pass':
      return moveHead(runner, snapshot, { coveredTo: step.to });
    case 'alarm':
      await saveHead(runner, snapshot, {});
      return raiseGapAlarm(runner, step.row);
    case 'ask':
      return ask(runner, snapshot, step.row, step.question);
    case 'close':
      return closeRequest(runner, snapshot.head, step.row, step.result);
    case 'finish':
      // Its committer may still be putting it on the event bus, so with a bus it stays unpublished for the sweeper.
      return finish(runner, snapshot.head, step.row, { isPublished: !runner.publish });
    case 'count death':
      return countDeath(runner, snapshot, step.lease);
    case 'forget':
      await moveHead(runner, snapshot, {});
      return runner.inbox.change(step.row.eventId, noLongerDue);
  }
}

/** Returns what the head is to record of this turn, and raises the alarm for a contradiction. */
async function noteTurn(
  runner: Runner,
  { head }: Snapshot,
  { row, contradiction: reason }: { readonly row: Row; readonly contradiction?: string },
): Promise<HeadFields> {
  const owner = withOwner(head, row);
  if (isOfSubscription(row) && owner.organizationId !== row.organizationId)
    await runner.entries.link(row.resourceId, row.organizationId);
  if (!reason) return owner;
  runner.report('contradiction', { ...idsOf(row), reason }, { Contradictions: 1 });
  await runner.flags.raise('contradiction', row, runner.now(), { detail: reason });
  return contradictedBy(head, row, runner.now());
}

function noteLostActivation(runner: Runner, row: Row): HeadFields {
  runner.report('activation missing', idsOf(row), skippedReaction(runner, ACTIVATED));
  return { startedWithoutActivation: row.version };
}

function skippedReaction({ forwarder, handlers }: Runner, eventType: string): Metrics {
  return forwarder || reactsTo(handlers, eventType) ? { SkippedReactions: 1 } : {};
}

function supersede(runner: Runner, row: Row): Promise<void> {
  const metrics = isFromGoodVision(row) ? skippedReaction(runner, row.eventType) : {};
  runner.report('event', { outcome: 'superseded', ...idsOf(row) }, metrics);
  return saveRow(runner, row, finished(row, 'superseded', runner.settings, { at: runner.now() }));
}

/** Counts an expired lease against the row that it names, and then clears it. */
async function countDeath(runner: Runner, snapshot: Snapshot, lease: Lease): Promise<void> {
  const head = await saveHead(runner, snapshot, {});
  const row = snapshot.rows.filter(isUnfinished).find(({ eventId }) => eventId === lease.eventId);
  const death = { ...DIED, lease: lease.owner, died: true };
  const checked = row?.eventType === CHECK && isTheSweepers(row) && notConfirmed(head, 'error', runner.now());
  if (row && !lease.reconciling) await ringAt(runner, row, await recordFailure(runner, head, row, death));
  else if (row && isRequest(row)) await closeRequest(runner, { ...head, ...checked }, row, { outcome: 'error' }, DIED);
  else if (row && isBeyondGap(head, row)) await raiseGapAlarm(runner, row, DIED);
  await saveHead(runner, { ...snapshot, head }, { ...checked, lease: undefined });
  const source = lease.reconciling ? reconcilerOf(runner) : 'process';
  if (row) await tellOnError(runner, source, row, namedError(DIED.logged.error, DIED.text));
}
