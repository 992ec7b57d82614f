import type { Clock } from '../clock';
import type { Guard, OnError } from '../on-error';
import type { ProcessorSettings } from '../settings';
import type { EventFacts } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { StreamStores } from '../store/stores';
import type { Report } from '../telemetry';
import type { Forwarder } from './forwarder';
import type { AnyHandlers } from './handlers';

/** What it takes to change a stream. The processor and the operations both have it. */
export interface StreamAccess extends StreamStores, Clock {
  readonly settings: ProcessorSettings;
}

/** All that the processor touches. Lambda gives it AWS; `testProcessor` gives it memory and a clock of its own. */
export interface Processor extends StreamAccess {
  readonly handlers: AnyHandlers;
  /** Called in place of the handlers' own. */
  readonly onError?: OnError;
  readonly guard?: Guard;
  readonly forwarder?: Forwarder;
  /** Sends a committed event to the event bus. */
  readonly publish?: (row: EventFacts & { readonly event: string }) => Promise<void>;
  /** The FIFO queue, for first tries. */
  readonly doorbell: Pick<Doorbell, 'ring'>;
  /** The queue that can delay a ring. */
  readonly retries: Pick<Doorbell, 'ring'>;
  readonly report: Report;
  /** Hears what user code threw, message and all. */
  readonly onUserError?: (error: unknown) => void;
}

/** The processor during one invocation. */
export interface Runner extends Processor {
  /** When Lambda ends the invocation. */
  readonly deadline: number;
  readonly hops: number;
}

export function canReconcile({ handlers, forwarder }: Pick<Processor, 'handlers' | 'forwarder'>): boolean {
  return (handlers.reconcile ?? forwarder?.reconcile) !== undefined;
}

type EventIds = Pick<EventFacts, 'eventId' | 'eventType' | 'deliveryId' | 'correlationId'>;

/** What a log line may say about an event. */
export function idsOf({ eventId, eventType, deliveryId, correlationId }: EventFacts): EventIds {
  return { eventId, eventType, deliveryId, correlationId };
}
