import type { Flag } from '../store/flags';
import { subscriptionStream } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import { hasLapsed } from '../stream/lapse';

/**
 * The flags of the lapses that `reconcile` did not settle, oldest first, each with whether it still holds. A state that
 * has been stored or confirmed since ends the lapse.
 */
export async function* lapseFlags(
  { flags, subscriptions }: StreamStores,
  lapseWindow: number,
  now: number,
): AsyncIterable<{ readonly flag: Flag; readonly holds: boolean }> {
  for await (const flag of flags.list('lapsed', 0, 20)) {
    const { head } = await subscriptions.read(subscriptionStream(flag.resourceId), 0);
    const isSameState = head?.version === flag.version && (head.storedAt ?? 0) === flag.at;
    yield { flag, holds: isSameState && hasLapsed(head, lapseWindow, now) };
  }
}
