import type { Flag } from '../store/flags';
import { subscriptionStream } from '../store/inbox-row';
import { keepsFailingChecks } from '../stream/periodic';
import type { StreamAccess } from '../stream/processor';
import { hasLapsed } from '../stream/standing';

/**
 * The flags of the lapses that `reconcile` did not settle and of the checks that keep failing, oldest first, each with
 * which of those still holds. A state that has been stored or confirmed since ends both.
 */
export async function* lapseFlags(
  { flags, subscriptions, settings }: Pick<StreamAccess, 'flags' | 'subscriptions' | 'settings'>,
  now: number,
): AsyncIterable<{ readonly flag: Flag; readonly holds?: 'lapsed' | 'unchecked' }> {
  for await (const flag of flags.list('lapsed', 0, 20)) {
    const head = await subscriptions.head(subscriptionStream(flag.resourceId));
    const isSameState = head.version === flag.version && (head.storedAt ?? 0) === flag.at;
    const unchecked = keepsFailingChecks(head, settings) ? 'unchecked' : undefined;
    yield { flag, holds: isSameState ? (hasLapsed(head, settings, now) ? 'lapsed' : unchecked) : undefined };
  }
}
