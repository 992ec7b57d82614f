import type { SubscriptionEvent } from '../../../core/protocol/events';
import { contentDigest } from '../../../core/protocol/exact-json';
import { activatedOn, DAY, EXAMPLE_EVENT, exampleFor } from '../../../core/protocol/example';
import type { Scope } from '../../../core/protocol/scope';
import type { Inbox } from '../../../core/store/inbox';
import { digestOf } from '../../../core/store/inbox-row';

const digest = (content: unknown): string => contentDigest(JSON.stringify(content));

/** The example, activated today. If an earlier run stored it, it keeps that run's dates, or it would be a conflict. */
export async function demoEvent(scope: Scope, inbox: Inbox, now: number): Promise<SubscriptionEvent> {
  // Another scope changes the example's content, so it needs another id.
  const fitted = exampleFor(scope);
  const isGuides = digest(fitted.data) === digest(EXAMPLE_EVENT.data);
  const eventId = isGuides ? EXAMPLE_EVENT.event_id : `evt_demo_${digest(fitted.data).slice(0, 8)}`;
  const example = { ...fitted, event_id: eventId };

  const stored = await inbox.get(eventId);
  if (!stored) return activatedOn(now, example);
  // An erased row has only its digest. It may have been made just before midnight, or else it has the guide's dates.
  const dated = [stored.receivedAt, stored.receivedAt - DAY].map((time) => activatedOn(time, example));
  return dated.find((event) => digest(event) === digestOf(stored)) ?? example;
}
