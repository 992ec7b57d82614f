// What a queue message carries: an event id, and from the receiver also a hint.
// The package's public types import this file, so it imports nothing that needs Node's types.

/** Where the event's stream is, so that the processor need not read the row to find out. A wrong one costs a read. */
export interface Hint {
  readonly stream: string;
  readonly resourceId: string;
  /** A guess at the stream's version, which lets its entries be read beside its head. */
  readonly near: number;
}

export interface Ring {
  readonly eventId: string;
  readonly hint?: Hint;
}

/** The part of an SQS record that we use. */
export interface QueueRecord {
  readonly body: string;
  readonly messageAttributes?: { readonly hint?: { readonly stringValue?: string } };
}

/** Base64, because SQS refuses some characters that an id may hold. */
export function hintAttribute({ stream, resourceId, near }: Hint): { DataType: string; StringValue: string } {
  const json = JSON.stringify([stream, resourceId, near]);
  return { DataType: 'String', StringValue: Buffer.from(json).toString('base64') };
}

export function ringOf({ body: eventId, messageAttributes }: QueueRecord): Ring {
  const encoded = messageAttributes?.hint?.stringValue;
  if (encoded === undefined) return { eventId };
  const [stream, resourceId, near] = JSON.parse(Buffer.from(encoded, 'base64').toString());
  return { eventId, hint: { stream, resourceId, near } };
}
