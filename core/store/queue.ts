import { randomUUID } from 'node:crypto';
import {
  GetQueueAttributesCommand,
  SendMessageBatchCommand,
  type SendMessageBatchRequestEntry,
  SendMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { awsCall, failedEntry } from '../errors';
import { sha256 } from '../protocol/credentials';
import type { InboxRow } from './inbox-row';
import { attributesOf } from './ring';

export type Ringable = Pick<InboxRow, 'eventId' | 'resourceId'> & Partial<Pick<InboxRow, 'stream' | 'organizationId'>>;

export interface RingOptions {
  /** In milliseconds. Only the retry queue can delay a message. */
  readonly delay?: number;
  readonly hops?: number;
}

/** The inbox is the truth and a queue is a doorbell: a message holds an event id and may be lost or doubled. */
export interface Doorbell {
  ring(row: Ringable, options?: RingOptions): Promise<void>;
  /** Rings in the order given, and stops at the first failure. */
  ringAll(rows: readonly Ringable[]): Promise<void>;
  /** About how many messages are waiting. */
  depth(): Promise<number>;
}

/** What SQS takes in one call. */
export const RINGS_PER_CALL = 10;

/**
 * The FIFO queue gives out one message of a group at a time. So a customer who has `groups` of them, however many
 * subscriptions they have, never keeps more than that many instances of the processor busy.
 */
export function groupOf({ resourceId, organizationId = resourceId }: Ringable, groups: number): string {
  return `${sha256(organizationId).toString('hex')}-${sha256(resourceId).readUInt16BE() % groups}`;
}

export class Queue implements Doorbell {
  /** `groupsPerCustomer` is for the FIFO queue. The retry queue has no groups. */
  constructor(
    private readonly client: SQSClient,
    private readonly url: string,
    private readonly groupsPerCustomer?: number,
  ) {}

  async ring(row: Ringable, options?: RingOptions): Promise<void> {
    const command = new SendMessageCommand({ QueueUrl: this.url, ...this.messageFor(row, options) });
    await awsCall('sqs:SendMessage', this.client.send(command));
  }

  async ringAll(rows: readonly Ringable[]): Promise<void> {
    for (let start = 0; start < rows.length; start += RINGS_PER_CALL) {
      const entries = rows
        .slice(start, start + RINGS_PER_CALL)
        .map((row, at) => ({ Id: String(at), ...this.messageFor(row) }));
      const command = new SendMessageBatchCommand({ QueueUrl: this.url, Entries: entries });
      const [failure] = (await awsCall('sqs:SendMessage', this.client.send(command))).Failed ?? [];
      if (failure) throw failedEntry('sqs:SendMessage', failure.Code);
    }
  }

  async depth(): Promise<number> {
    const command = new GetQueueAttributesCommand({
      QueueUrl: this.url,
      AttributeNames: ['ApproximateNumberOfMessages'],
    });
    const { Attributes } = await awsCall('sqs:GetQueueAttributes', this.client.send(command));
    return Number(Attributes?.ApproximateNumberOfMessages ?? 0);
  }

  private messageFor(row: Ringable, { delay = 0, hops }: RingOptions = {}): Omit<SendMessageBatchRequestEntry, 'Id'> {
    const { eventId, stream, resourceId } = row;
    const hint = stream === undefined ? undefined : { stream, resourceId };
    const message = { MessageBody: eventId, MessageAttributes: hint && attributesOf({ hint, hops }) };
    if (this.groupsPerCustomer === undefined) return { ...message, DelaySeconds: Math.ceil(delay / 1000) };
    // Never the event id: SQS remembers an id for five minutes, and would swallow a replay.
    return { ...message, MessageGroupId: groupOf(row, this.groupsPerCustomer), MessageDeduplicationId: randomUUID() };
  }
}
