// Every subscription's last version is lost, and so may any other be. Where `reconcile` knows it, a subscription that
// we hold as active must reach it in time, or have an alarm.
import { subscriptionStream } from '../../core/store/inbox-row';
import { MINUTE, START } from './scheduler';
import type { World } from './world';

/** For the sweeps that start the watch and ask, and the run. */
const SWEEPS_AND_RUN = 3 * MINUTE;

/** While nothing goes wrong, and long after the last fault. */
export function checkTruthIsReached({ scheduler, settings, userCode, sender, ledger }: World) {
  if (!settings.reconcileEvery || userCode.reconciles !== 'latest') return;
  for (const [id, lastSent] of sender.latest) {
    const head = ledger.heads.get(subscriptionStream(id));
    if (!head?.summary || JSON.parse(head.summary).status !== 'active' || head.version > lastSent) continue;
    const hasAlarm = [...ledger.rows.values()].some(({ stream, retry }) => stream === head.stream && retry);
    const limit = Math.max(head.storedAt, START) + settings.reconcileEvery + SWEEPS_AND_RUN;
    scheduler.check(hasAlarm || scheduler.now <= limit, 'a subscription stayed active without its last version', id);
  }
}
