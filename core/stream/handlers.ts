import type { OnError } from '../on-error';
import type { HandlerList } from '../probe';
import type { BuiltInEvents, Subscription } from '../protocol/events';

export interface EventContext {
  /** The same on every run for one event: use it as an idempotency key. */
  readonly eventId: string;
  /** `gvhook.reconciled` when `onChange` is given an answer from `reconcile`, and `gvhook.resync` in a resync. */
  readonly eventType: string;
  /** As GoodVision's Console shows it. Only an event that GoodVision delivered has one. */
  readonly deliveryId?: string;
  /** The event's `correlation_id`, which the Console shows too. */
  readonly correlationId?: string;
  /** 1, and one more after each failure. */
  readonly attempt: number;
  /** An operator asked for this run. */
  readonly replay: boolean;
  /** A later version has already run. */
  readonly stale: boolean;
  /** The versions that were skipped to get here (the first 1,000 of them). */
  readonly missedVersions: readonly number[];
  /** `data.subject_id` of a membership event: the `space.membership_id` of the user's context. */
  readonly membershipId?: string;
}

export interface Gap {
  /** A version is missing below a held event, the subscription has lapsed, `reconcileEvery` is up, or an operator asks. */
  readonly reason: 'gap' | 'lapse' | 'periodic' | 'operator';
  readonly subscriptionId: string;
  readonly organizationId: string;
  /** Undefined when nothing has been applied for this subscription. */
  readonly currentVersion: number | undefined;
  /** The lowest version that is waiting or, with none, the next one. */
  readonly heldVersion: number;
  /** The versions between the two (the first 1,000 of them). */
  readonly missingVersions: readonly number[];
}

/** The names of the fields that a type declares, leaving out its index signature. */
type Declared<T> = keyof { [Field in keyof T as string extends Field ? never : Field]: unknown };

/** As one object type, which unlike an interface can be passed where a `Subscription` is expected. */
type Flat<T> = { [Field in keyof T]: T[Field] };

type SummaryIn<Event> = Event extends { data?: infer Data }
  ? Flat<
      Data & Pick<Subscription, CheckedField | (Exclude<Declared<Subscription>, Declared<Data>> & keyof Subscription)>
    >
  : Subscription;

type CheckedField =
  | 'id'
  | 'organization_id'
  | 'open_platform_application_id'
  | 'environment'
  | 'product_code'
  | 'status'
  | 'resource_version';

/** The `data` of the issued subscription events that `gvhook types` lists in `Events`, or else the built-in summary. */
export type SubscriptionOf<Events> =
  'subscriptionEvents' extends Declared<Events>
    ? SummaryIn<NonNullable<Events['subscriptionEvents' & keyof Events]>>
    : Subscription;

/** The built-in subscription types are a pattern, which a key with a `*` would fit. This refuses those among `Keys`. */
export type NoWildcards<Keys> = {
  readonly [Key in Keys & string]?: Key extends `${string}*${string}` ? never : unknown;
};

type Reactions<Events> = {
  readonly [Type in keyof Events as Exclude<Type, 'subscriptionEvents'>]?: (
    event: Events[Type],
    context: EventContext,
  ) => unknown;
};

/** `Events` maps each event type to its event. `gvhook types` writes one from the issued schemas. */
export interface Handlers<Events = BuiltInEvents> {
  /** State: runs whenever a subscription moves forward, by an event or by `reconcile`. */
  readonly onChange?: (subscription: SubscriptionOf<Events>, context: EventContext) => unknown;
  /** Reactions: each runs after `onChange`, once per event of its type. */
  readonly on?: Reactions<Events> & (string extends keyof Events ? unknown : NoWildcards<'oem.subscription.*.v1'>);
  /** A reaction for every event, after the type's own. */
  readonly onEvent?: (event: Events[Exclude<keyof Events, 'subscriptionEvents'>], context: EventContext) => unknown;
  /** Asked when a version may be missing. Returns the current summary, or undefined to be asked later. */
  readonly reconcile?: (gap: Gap) => Promise<SubscriptionOf<Events> | undefined> | SubscriptionOf<Events> | undefined;
  /** Hears of each failure of the handlers above, and of `forwardTo`. It is awaited for at most two seconds. */
  readonly onError?: OnError;
}

export type AnyHandlers = Handlers<Record<string, unknown>>;

/** Where `createProcessor` leaves the handlers for `testProcessor`, which is in another bundle. */
export const HANDLERS: unique symbol = Symbol.for('goodvision-webhooks.handlers');

export function reactionTo({ on }: AnyHandlers, type: string): NonNullable<AnyHandlers['on']>[string] {
  return on && Object.hasOwn(on, type) ? on[type] : undefined;
}

export function reactsTo(handlers: AnyHandlers, type: string): boolean {
  return (reactionTo(handlers, type) ?? handlers.onEvent) !== undefined;
}

export function handlerList(handlers: AnyHandlers): HandlerList {
  const { onChange, on = {}, onEvent, reconcile } = handlers;
  const types = Object.keys(on).filter((type) => reactionTo(handlers, type));
  return {
    onChange: onChange !== undefined,
    on: types,
    onEvent: onEvent !== undefined,
    reconcile: reconcile !== undefined,
  };
}

/** A misspelt handler would otherwise never run, while its events were committed. */
export function checkHandlers({ onChange, on = {}, onEvent, reconcile, onError, ...others }: AnyHandlers): void {
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new TypeError(`createProcessor takes onChange, on, onEvent, reconcile and onError, not "${unknown}".`);
  for (const [name, handler] of Object.entries({ onChange, onEvent, reconcile, onError, ...on })) {
    if (handler !== undefined && typeof handler !== 'function') {
      throw new TypeError(`createProcessor: the handler for "${name}" must be a function.`);
    }
  }
  const misspelt = Object.keys(on).find((type) => !/^[\w.-]+\.v\d+$/.test(type));
  if (misspelt) throw new TypeError(`createProcessor: "${misspelt}" is not an event type, which ends like ".v1".`);
}
