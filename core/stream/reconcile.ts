// Asks `reconcile` about a gap that is still open after `gapWindow`.
import { ask, storeAnswer } from './ask';
import { raiseGapAlarm } from './hold';
import { endLease, insist, takeLease } from './lease';
import { idsOf, type Runner } from './processor';
import type { Row, View } from './view';

/** True if the stream may now move. */
export async function reconcile(runner: Runner, view: View, row: Row): Promise<boolean> {
  const currentVersion = view.head?.version;
  const leased = await takeLease(runner, view, { eventId: row.eventId, reconciling: true });
  const known = JSON.parse(row.event).data;
  const { answer, failure, erased } = await ask(runner, row, {
    reason: 'gap',
    known,
    currentVersion,
    heldVersion: row.version,
  });

  // Without a version there is no gap to cover: any answer starts the subscription.
  if (!answer || (currentVersion !== undefined && answer.resource_version < row.version - 1)) {
    if (!erased) await insist(runner, () => raiseGapAlarm(runner, row, failure));
    await endLease(runner, leased);
    return Boolean(erased);
  }
  if (answer.resource_version > row.version) await insist(runner, () => storeAnswer(runner, answer));
  await endLease(runner, leased, { coveredTo: Math.max(answer.resource_version, row.version - 1) });
  runner.report('gap reconciled', idsOf(row));
  return true;
}
