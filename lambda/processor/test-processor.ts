import { parseBody, withoutToken } from '../../core/protocol/body';
import { checkUsedFields } from '../../core/protocol/built-in-schema';
import { checkEventShape } from '../../core/protocol/check-event';
import { type BuiltInEvents, isTestEventId, type Subscription } from '../../core/protocol/events';
import type { IssuedSchemas } from '../../core/protocol/issued-schema';
import { madeUpDeliveryId } from '../../core/protocol/signer';
import { type Client, clientOver } from '../../core/queries/client';
import { lapseFlags } from '../../core/queries/lapsed';
import { PROCESSOR_DEFAULTS } from '../../core/settings';
import { CHECK, type InboxState, RESYNC, type RequestType, subscriptionStream } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import type { Ringable } from '../../core/store/queue';
import { openStores } from '../../core/store/stores';
import { drain } from '../../core/stream/drain';
import { type AnyHandlers, HANDLERS } from '../../core/stream/handlers';
import type { Processor } from '../../core/stream/processor';
import { request } from '../../core/stream/request';
import { received } from '../../core/stream/transitions';
import { checkWatches } from '../../core/sweeper/watch';
import type { ProcessorHandler } from './create-processor';

/** The clock stands still while a handler runs, so any time-out will do. */
const TIMEOUT = 30_000;
/** The least time between two looks at the watches. */
const WATCH_STEP = 1000;

/** The construct's props of the same names, with durations in seconds. */
export interface TestOptions {
  readonly gapWindow?: number;
  readonly onGap?: 'hold' | 'apply';
  readonly retryFor?: number;
  /** @default false, as in a sandbox */
  readonly lapseWindow?: number | false;
  /** @default false, as in a sandbox */
  readonly reconcileEvery?: number | false;
  /** @default ['active'] */
  readonly activeStatuses?: readonly string[];
  /** @default - an answer from `reconcile` must name the held event's product */
  readonly productCodes?: readonly string[];
  /** The folder of issued schemas. `deliver` then rejects an event that does not fit. */
  readonly schemas?: string;
}

export interface TestedEvent {
  readonly eventId: string;
  readonly state: InboxState;
}

/** What runs handlers finishes its work, and then rejects with the first error that a handler threw, if one did. */
export interface TestProcessor<Events = BuiltInEvents> {
  /** Answers from this processor's memory, as `createClient()` does from a receiver's tables. */
  readonly client: Client<Events>;
  /** Delivers the events one by one, and says where each stands afterwards. */
  deliver(...events: object[]): Promise<TestedEvent[]>;
  /** Moves the clock forward, running each retry, gap check, lapse check and periodic check as it comes due. */
  advance(seconds: number): Promise<void>;
  /** As `gvhook subscriptions resync` does. */
  resync(subscriptionId: string): Promise<void>;
  /** As `gvhook subscriptions reconcile` does. */
  reconcile(subscriptionId: string): Promise<void>;
  /** The subscriptions for which the alarm would say that a renewal or a cancellation may be missing. */
  lapsed(): Promise<string[]>;
  state(eventId: string): Promise<InboxState | undefined>;
  subscription(subscriptionId: string): Promise<Subscription | undefined>;
}

/** Runs the real rules with tables in memory and a clock that stands still. `handler` is from `createProcessor`. */
export function testProcessor<Events = BuiltInEvents>(
  handler?: ProcessorHandler,
  options: TestOptions = {},
): TestProcessor<Events> {
  const handlers: AnyHandlers | undefined =
    handler === undefined ? {} : (handler as { [HANDLERS]?: AnyHandlers } | null)?.[HANDLERS];
  if (!handlers)
    throw new TypeError(
      'testProcessor takes the handler that createProcessor returns. If you wrap it, export it unwrapped too.',
    );
  const stores = openStores((_, layout) => new MemoryTable(layout));
  const { inbox } = stores;
  const schemas = options.schemas === undefined ? undefined : loadSchemas(options.schemas);
  const errors: unknown[] = [];
  let now = Date.now();
  const lapseWindow = milliseconds(options, 'lapseWindow');
  const processor: Processor = {
    settings: {
      gapWindow: milliseconds(options, 'gapWindow') ?? PROCESSOR_DEFAULTS.gapWindow,
      retryFor: milliseconds(options, 'retryFor') ?? PROCESSOR_DEFAULTS.retryFor,
      onGap: options.onGap ?? PROCESSOR_DEFAULTS.onGap,
      lapseWindow,
      reconcileEvery: handlers.reconcile && milliseconds(options, 'reconcileEvery'),
      productCodes: options.productCodes,
      activeStatuses: options.activeStatuses,
    },
    handlers,
    ...stores,
    // `advance` finds whatever comes due, as the sweeper does.
    doorbell: { ring: async () => {} },
    retries: { ring: async () => {} },
    report: () => {},
    onUserError: (error) => errors.push(error),
    now: () => now,
    sleep: async () => {},
  };

  const ring = (eventId: string): Promise<void> => drain(processor, { eventId }, now + TIMEOUT);
  const state = async (eventId: string): Promise<InboxState | undefined> => (await inbox.get(eventId))?.state;
  const rethrow = (): void => {
    if (errors.length > 0) throw errors.splice(0)[0];
  };

  let watchedAt = -Infinity;
  const checkLapses = async (): Promise<void> => {
    const checks: string[] = [];
    const retries = { ring: async ({ eventId }: Ringable) => void checks.push(eventId) };
    watchedAt = now;
    await checkWatches({ ...processor, retries }, 0);
    for (const eventId of checks) await ring(eventId);
  };
  const serve = async (type: RequestType, subscriptionId: string): Promise<void> => {
    const [head] = await stores.subscriptions.heads([subscriptionStream(subscriptionId)]);
    if (!head) throw new Error(`There is no subscription ${subscriptionId}. Deliver one of its events first.`);
    await ring((await request(stores, type, { subscriptionId }, { at: now, by: 'testProcessor' })).eventId);
    rethrow();
  };

  const reader = { ...stores, now: processor.now, policy: async () => processor.settings };

  return {
    client: clientOver((question) => question(reader)) as Client<Events>,
    resync: (subscriptionId) => serve(RESYNC, subscriptionId),
    reconcile: (subscriptionId) => serve(CHECK, subscriptionId),
    async lapsed() {
      const ids: string[] = [];
      for await (const { flag, holds } of lapseFlags(processor, now)) if (holds) ids.push(flag.resourceId);
      return ids;
    },
    async deliver(...events) {
      const eventIds: string[] = [];
      for (const event of events) {
        const { text, value } = withoutToken(parseBody(Buffer.from(JSON.stringify(event))));
        if (schemas) checkEventShape(value, schemas);
        checkUsedFields(value);
        if (isTestEventId(value.event_id)) throw new Error(`${value.event_id} is a test event: no handler sees those.`);
        const admission = await inbox.admit(received({ text, value }, madeUpDeliveryId(value.event_id), now++));
        if (admission.outcome === 'conflict')
          throw new Error(`${value.event_id} was delivered before with other content.`);
        await stores.entries.add(admission.row);
        await ring(value.event_id);
        eventIds.push(value.event_id);
      }
      rethrow();
      return Promise.all(eventIds.map(async (eventId) => ({ eventId, state: (await state(eventId)) as InboxState })));
    },
    async advance(seconds) {
      const until = now + seconds * 1000;
      for (;;) {
        const [due] = await inbox.due('work', until, 1);
        const [watch] = await stores.flags.upTo('watch', until - (lapseWindow ?? 0), 1);
        // A watch on what is no longer active is removed only after a while.
        const watchAt = watch && Math.max(watch.at + (lapseWindow ?? 0), watchedAt + WATCH_STEP);
        const next = Math.min(due?.dueAt ?? Infinity, watchAt ?? Infinity);
        if (next > until) break;
        now = Math.max(now, next);
        if (due?.dueAt === next) await ring(due.eventId);
        else await checkLapses();
      }
      now = until;
      rethrow();
    },
    state,
    async subscription(subscriptionId) {
      const { summary } = await stores.subscriptions.head(subscriptionStream(subscriptionId));
      return summary === undefined ? undefined : JSON.parse(summary);
    },
  };
}

/** Required here, so that a test without schemas does not load Ajv. */
function loadSchemas(folder: string): IssuedSchemas {
  const {
    readSchemaFiles,
  }: typeof import('../../core/schemas/schema-files') = require('../../core/schemas/schema-files');
  const {
    validatorsOf,
  }: typeof import('../../core/schemas/compile-schemas') = require('../../core/schemas/compile-schemas');
  return validatorsOf(readSchemaFiles(folder));
}

function milliseconds(
  options: TestOptions,
  name: 'gapWindow' | 'retryFor' | 'lapseWindow' | 'reconcileEvery',
): number | undefined {
  const seconds = options[name];
  if (seconds === undefined || seconds === false) return undefined;
  if (typeof seconds !== 'number' || !(seconds >= 1))
    throw new RangeError(`testProcessor: ${name} must be a number of seconds, 1 or more.`);
  return seconds * 1000;
}
