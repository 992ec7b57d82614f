// Reads what another command printed with --json. Any other text comes back as it is.
import { isObject, type JsonObject, nestsDeeperThan, parseExact, stringifyExact } from '../core/protocol/exact-json';
import { Refusal } from '../core/protocol/refusal';

/** Deeper than any body that is accepted, and shallow enough to write out again. */
const MAX_DEPTH = 100;

/** The event in the output of `events show`. */
export function shownEvent(text: string): string {
  const shown = printed(text, 'eventId', 'event_id');
  if (!shown) return text;
  if (shown.event === undefined) {
    throw new Refusal('invalid_event', 'this', 'has no event in it: use the output of gvhook events show ID --json');
  }
  if (shown.event === null)
    throw new Refusal('invalid_event', 'event', 'is empty: it was erased, has expired or was never kept');
  return stringifyExact(shown.event);
}

/** The summary in an entry of `subscriptions list` or `show`. Undefined, after `onStateless`, if it has none. */
export function listedSubscription(text: string, onStateless: (id: string) => void): string | undefined {
  const listed = printed(text, 'subscriptionId', 'id');
  if (listed?.subscription === undefined) return text;
  const { subscriptionId, version, subscription } = listed;
  if (subscription === null) return void onStateless(String(subscriptionId));
  // Someone who edits one of the two copies must not have the other imported.
  if (isObject(subscription) && subscription.id !== subscriptionId) {
    throw new Refusal('invalid_event', 'subscriptionId', 'differs from subscription.id');
  }
  if (isObject(subscription) && version !== undefined && subscription.resource_version !== version) {
    throw new Refusal('invalid_event', 'version', 'differs from subscription.resource_version');
  }
  return stringifyExact(subscription);
}

/** The object in `text`, if `gvhook` printed it: it then has the field `ours`, and not GoodVision's field `theirs`. */
function printed(text: string, ours: string, theirs: string): JsonObject | undefined {
  if (!text.includes(`"${ours}"`)) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The reader of records reports it, with its line.
    return undefined;
  }
  if (!isObject(value) || !(ours in value) || theirs in value || nestsDeeperThan(MAX_DEPTH, value)) return undefined;
  return parseExact(text, value);
}
