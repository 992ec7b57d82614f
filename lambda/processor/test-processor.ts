import { parseBody, withoutToken } from '../../core/protocol/body';
import { checkUsedFields } from '../../core/protocol/built-in-schema';
import { isTestEventId, type Subscription } from '../../core/protocol/events';
import { PROCESSOR_DEFAULTS } from '../../core/settings';
import { type InboxState, subscriptionStream } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import { openStreamStores } from '../../core/store/stores';
import { drain } from '../../core/stream/drain';
import { type AnyHandlers, HANDLERS } from '../../core/stream/handlers';
import type { Processor } from '../../core/stream/processor';
import { received } from '../../core/stream/transitions';
import type { ProcessorHandler } from './create-processor';

/** The clock stands still while a handler runs, so any time-out will do. */
const TIMEOUT = 30_000;

/** The construct's props of the same names, with durations in seconds. */
export interface TestOptions {
  readonly gapWindow?: number;
  readonly onGap?: 'hold' | 'apply';
  readonly retryFor?: number;
  /** @default - an answer from `reconcile` must name the held event's product */
  readonly productCodes?: readonly string[];
}

export interface TestedEvent {
  readonly eventId: string;
  readonly state: InboxState;
}

/** `deliver` and `advance` finish their work, then reject with the first error that a handler threw, if one did. */
export interface TestProcessor {
  /** Delivers the events one by one, and says where each stands afterwards. */
  deliver(...events: object[]): Promise<TestedEvent[]>;
  /** Moves the clock forward, running each retry and gap check as it comes due. */
  advance(seconds: number): Promise<void>;
  state(eventId: string): Promise<InboxState | undefined>;
  subscription(subscriptionId: string): Promise<Subscription | undefined>;
}

/** Runs a handler from `createProcessor` on the real rules, with tables in memory and a clock that stands still. */
export function testProcessor(handler: ProcessorHandler, options: TestOptions = {}): TestProcessor {
  const handlers = (handler as { [HANDLERS]?: AnyHandlers } | undefined)?.[HANDLERS];
  if (!handlers) throw new TypeError('testProcessor takes the handler that createProcessor returns.');
  const stores = openStreamStores((_, layout) => new MemoryTable(layout));
  const { inbox } = stores;
  const errors: unknown[] = [];
  let now = Date.now();
  const processor: Processor = {
    settings: {
      gapWindow: milliseconds(options, 'gapWindow'),
      retryFor: milliseconds(options, 'retryFor'),
      onGap: options.onGap ?? PROCESSOR_DEFAULTS.onGap,
      productCodes: options.productCodes,
    },
    handlers,
    ...stores,
    report: () => {},
    onUserError: (error) => errors.push(error),
    now: () => now,
    sleep: async () => {},
  };

  const ring = (eventId: string): Promise<void> => drain(processor, eventId, now + TIMEOUT);
  const state = async (eventId: string): Promise<InboxState | undefined> => (await inbox.get(eventId))?.state;
  const rethrow = (): void => {
    if (errors.length > 0) throw errors.splice(0)[0];
  };

  return {
    async deliver(...events) {
      const eventIds: string[] = [];
      for (const event of events) {
        const { text, value } = withoutToken(parseBody(Buffer.from(JSON.stringify(event))));
        checkUsedFields(value);
        if (isTestEventId(value.event_id)) throw new Error(`${value.event_id} is a test event: no handler sees those.`);
        const admission = await inbox.admit(received({ text, value }, undefined, now++));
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
        if (!due) break;
        now = Math.max(now, due.dueAt);
        await ring(due.eventId);
      }
      now = until;
      rethrow();
    },
    state,
    async subscription(subscriptionId) {
      const { head } = await processor.subscriptions.read(subscriptionStream(subscriptionId), 1);
      return head?.summary === undefined ? undefined : JSON.parse(head.summary);
    },
  };
}

function milliseconds(options: TestOptions, name: 'gapWindow' | 'retryFor'): number {
  const seconds = options[name];
  if (seconds === undefined) return PROCESSOR_DEFAULTS[name];
  if (!(seconds >= 1)) throw new RangeError(`testProcessor: ${name} must be a number of seconds, 1 or more.`);
  return seconds * 1000;
}
