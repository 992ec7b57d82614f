import type { ProcessorSettings } from '../settings';
import type { EventFacts, InboxRow } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { Head, HeadFields } from '../store/subscriptions';
import type { Stored } from '../store/table';
import type { Report } from '../telemetry';
import type { Clock } from './clock';
import type { Forwarder } from './forwarder';
import type { AnyHandlers } from './handlers';
import type { PauseWatch } from './pause';

/** What it takes to change a stream. The processor and the operations both have it. */
export interface StreamAccess extends StreamStores, Clock {
  readonly settings: ProcessorSettings;
}

/** All that the processor touches. Lambda gives it AWS; `testProcessor` gives it memory and a clock of its own. */
export interface Processor extends StreamAccess {
  readonly handlers: AnyHandlers;
  readonly forwarder?: Forwarder;
  /** Sends a committed event to the event bus. */
  readonly publish?: (row: EventFacts & { readonly event: string }) => Promise<void>;
  /** Outlives an invocation. */
  readonly pauseWatch: PauseWatch;
  readonly report: Report;
  /** Hears what user code threw, message and all. */
  readonly onUserError?: (error: unknown) => void;
}

/** The processor during one invocation. */
export interface Runner extends Processor {
  /** When Lambda ends the invocation. */
  readonly deadline: number;
}

/** Someone else wrote first, so what was decided no longer holds. Look at the stream again. */
export class Overtaken extends Error {}

export async function saveRow<Row extends InboxRow>(
  { inbox }: StreamStores,
  previous: Stored<InboxRow>,
  row: Row,
): Promise<Stored<Row>> {
  const saved = await inbox.save(previous, row);
  if (!saved) throw new Overtaken();
  return saved;
}

export async function saveHead(
  { subscriptions }: StreamStores,
  { stream, head }: { readonly stream: string; readonly head?: Stored<Head> },
  fields: HeadFields,
  revision?: string,
): Promise<Stored<Head>> {
  const saved = await subscriptions.saveHead(stream, head, fields, revision);
  if (!saved) throw new Overtaken();
  return saved;
}

export function canReconcile({ handlers, forwarder }: Pick<Processor, 'handlers' | 'forwarder'>): boolean {
  return (handlers.reconcile ?? forwarder?.reconcile) !== undefined;
}

/** What a log line may say about an event. */
export function idsOf({ eventId, eventType, deliveryId, correlationId }: EventFacts): object {
  return { eventId, eventType, deliveryId, correlationId };
}
