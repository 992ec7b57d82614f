import type { ProcessorSettings } from '../settings';
import type { Inbox } from '../store/inbox';
import type { InboxRow } from '../store/inbox-row';
import type { HeadFields, Stream, Subscriptions } from '../store/subscriptions';
import type { Stored } from '../store/table';
import type { Report } from '../telemetry';
import type { AnyHandlers } from './handlers';

export type Row = Stored<InboxRow>;

/** All that the processor touches. Lambda gives it AWS; `testProcessor` gives it memory and a clock of its own. */
export interface Processor {
  readonly settings: ProcessorSettings;
  readonly handlers: AnyHandlers;
  readonly inbox: Inbox;
  readonly subscriptions: Subscriptions;
  /** Sends a committed event to the event bus. */
  readonly publish?: (row: InboxRow) => Promise<void>;
  readonly report: Report;
  /** Hears what user code threw, message and all. */
  readonly onUserError?: (error: unknown) => void;
  now(): number;
}

/** One look at a stream, and the row whose turn it is. */
export interface Turn extends Stream {
  readonly row: Row;
  /** The message has been delivered before, so user code may be killing the process. */
  readonly redelivered: boolean;
}

/** Someone else wrote first. The drain looks at the stream again. */
export class Overtaken extends Error {}

export async function saveRow({ inbox }: Processor, previous: Row, row: InboxRow): Promise<Row> {
  const saved = await inbox.save(previous, row);
  if (!saved) throw new Overtaken();
  return saved;
}

export async function saveHead({ subscriptions }: Processor, { row, head }: Turn, fields: HeadFields): Promise<void> {
  if (!(await subscriptions.saveHead(row.stream, head, fields))) throw new Overtaken();
}

/** What a log line may say about an event. */
export function idsOf({ eventId, eventType, deliveryId, correlationId }: InboxRow): object {
  return { eventId, eventType, deliveryId, correlationId };
}

/** Waits as long again as the trouble has lasted, from 5 seconds to 15 minutes. */
export function nextTry(troubleSince: number, now: number): number {
  return now + Math.min(Math.max(now - troubleSince, 5000), 15 * 60_000);
}
