// Calls the user's `reconcile` under the lease, and stores what comes of it.
import { checkAnswer } from '../protocol/check-answer';
import type { Subscription } from '../protocol/events';
import { type CheckResult, isRequest, RECONCILED } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { describeError, type UserCodeError } from './failure';
import { judgeAnswer, type Question } from './gaps';
import { endLease, insist, type Leased, takeLease } from './lease';
import { look, type Row, type Snapshot } from './look';
import { keepsFailingChecks, notConfirmed } from './periodic';
import { inTheWayOf } from './plan';
import { idsOf, type Runner } from './processor';
import { admitState, isTheSweepers } from './request';
import { hasLapsed } from './standing';
import { finished, overdue } from './transitions';
import { callUserCode, reconcilerOf, tellOnError } from './user-code';
import { prepareMove } from './writes';

/** `row` is a request, or the held event whose gap is asked about. */
export async function ask(runner: Runner, snapshot: Snapshot, row: Row, question: Question): Promise<void> {
  const leased = await takeLease(runner, snapshot, { row, reconciling: true });
  let answer: Subscription | undefined;
  try {
    answer = await answerTo(runner, row, question);
  } catch (error) {
    const failure = describeError(runner, error);
    return settle(runner, leased, row, question, { failure }).finally(() =>
      tellOnError(runner, reconcilerOf(runner), row, error),
    );
  }
  await settle(runner, leased, row, question, { answer });
}

/** Stores what has come of the question, and ends the lease. */
async function settle(
  runner: Runner,
  leased: Leased,
  row: Row,
  question: Question,
  { answer, failure }: { readonly answer?: Subscription; readonly failure?: UserCodeError },
): Promise<void> {
  const verdict = answer && judgeAnswer(leased.head, question, answer, runner.now());

  const result = await insist(runner, async (): Promise<CheckResult> => {
    if (!answer || !verdict) return { outcome: failure ? 'error' : 'no answer' };
    // The customer may have been erased while `reconcile` ran.
    if ((await runner.inbox.get(row.eventId))?.event === undefined) return { outcome: 'erased' };
    const eventId = verdict.isKept ? await keepAnswer(runner, leased, answer) : undefined;
    if (verdict.outcome !== 'newer') return { outcome: verdict.outcome, version: answer.resource_version };
    await prepareMove(runner, leased, verdict.changes ?? {});
    return { outcome: verdict.outcome, version: answer.resource_version, eventId };
  });
  const isGapStillOpen = !isRequest(row) && result.outcome !== 'newer' && result.outcome !== 'erased';
  if (isGapStillOpen) await insist(runner, () => raiseGapAlarm(runner, row, failure));
  const checked = isRequest(row) && isTheSweepers(row) && notConfirmed(leased.head, result.outcome, runner.now());
  const head = await endLease(runner, leased, result.outcome === 'erased' ? {} : { ...checked, ...verdict?.changes });
  if (isRequest(row)) await closeRequest(runner, head, row, result, failure);
  else if (!isGapStillOpen) runner.report('gap reconciled', idsOf(row));
}

async function answerTo(runner: Runner, row: Row, { gap, known }: Question): Promise<Subscription | undefined> {
  const { handlers, forwarder, settings, deadline } = runner;
  const copy = structuredClone(gap);
  const answer = await callUserCode(runner, reconcilerOf(runner), row, () =>
    handlers.reconcile ? handlers.reconcile(copy) : forwarder?.reconcile?.(copy, deadline),
  );
  return answer === undefined ? undefined : checkAnswer(answer, known, settings.productCodes);
}

/** Returns the id of the row that brings the answer's state. An event that waits at its version brings it itself. */
async function keepAnswer(runner: Runner, snapshot: Snapshot, answer: Subscription): Promise<string> {
  const waiting = inTheWayOf(await look(runner, snapshot)).find(({ version }) => version === answer.resource_version);
  return (waiting ?? (await admitState(runner, RECONCILED, answer))).eventId;
}

/** `failure` is what `reconcile` failed with. */
export async function raiseGapAlarm(runner: Runner, row: Row, failure?: UserCodeError): Promise<void> {
  runner.report('gap overdue', { ...idsOf(row), ...failure?.logged }, { OverdueGaps: 1 });
  // If an operator has released or erased it meanwhile, that stands.
  await runner.inbox.save(row, overdue(row, runner.now(), failure?.text));
}

/** A check has no commit, since it changes no state itself. Nor has a resync that finds nothing to give. */
export async function closeRequest(
  runner: Runner,
  head: HeadFields,
  row: Row,
  result: CheckResult,
  failure?: UserCodeError,
): Promise<void> {
  const { settings, now } = runner;
  const { version = 0, storedAt = 0 } = head;
  const isInDoubt =
    (hasLapsed(head, settings, now()) && result.outcome !== 'newer') || keepsFailingChecks(head, settings);
  if (isTheSweepers(row) && isInDoubt) await runner.flags.raise('lapsed', { ...row, version }, storedAt);
  const done = finished(row, 'processed', settings, { at: now() });
  // If it has been requested anew meanwhile, that stands.
  await runner.inbox.save(row, { ...done, result, error: failure?.text });
  runner.report('checked', { ...idsOf(row), result: result.outcome, ...failure?.logged });
}
