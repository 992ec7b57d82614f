// What a queue message carries: an event id, and most often a hint.
// The package's public types import this file, so it imports nothing that needs Node's types.

/** Where the event's stream is, so that the processor need not read the row to find out. */
export interface Hint {
  readonly stream: string;
  readonly resourceId: string;
}

export interface Ring {
  readonly eventId: string;
  readonly hint?: Hint;
  /** How many invocations of the processor in a row have each rung for the next. */
  readonly hops?: number;
}

/** In place of an event id, which has no comma: the sweeper asks the processor whether it has a `reconcile`. */
export const ROLL_CALL = 'gvhook,roll-call';

/** The part of an SQS record that we use. */
export interface QueueRecord {
  readonly body: string;
  readonly messageAttributes?: Partial<Record<'hint' | 'hops', { readonly stringValue?: string }>>;
}

type Attributes = Record<string, { DataType: string; StringValue: string }>;

export function attributesOf({ hint, hops }: Omit<Ring, 'eventId'>): Attributes {
  // Base64, because SQS refuses some characters that an id may hold.
  const encoded = hint && Buffer.from(JSON.stringify([hint.stream, hint.resourceId])).toString('base64');
  return {
    ...(encoded && { hint: { DataType: 'String', StringValue: encoded } }),
    ...(hops && { hops: { DataType: 'Number', StringValue: String(hops) } }),
  };
}

export function ringOf({ body: eventId, messageAttributes }: QueueRecord): Ring {
  const encoded = messageAttributes?.hint?.stringValue;
  if (encoded === undefined) return { eventId };
  const [stream, resourceId] = JSON.parse(Buffer.from(encoded, 'base64').toString());
  return { eventId, hint: { stream, resourceId }, hops: Number(messageAttributes?.hops?.stringValue ?? 0) };
}
