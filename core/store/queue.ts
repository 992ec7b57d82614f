import { randomUUID } from 'node:crypto';
import {
  GetQueueAttributesCommand,
  SendMessageBatchCommand,
  SendMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { awsCall, failedEntry } from '../errors';
import { sha256 } from '../protocol/credentials';
import type { InboxRow } from './inbox-row';
import { type Hint, hintAttribute } from './ring';

export type Ringable = Pick<InboxRow, 'eventId' | 'resourceId'>;

/** The inbox is the truth and the queue is a doorbell: a message holds an event id and may be lost or doubled. */
export interface Doorbell {
  ring(row: Ringable, hint?: Hint): Promise<void>;
  /** Rings in the order given, and stops at the first failure. A row rings once for each `occasion`, if one is given. */
  ringAll<Row extends Ringable>(rows: readonly Row[], occasion?: (row: Row) => string): Promise<void>;
  /** About how many messages are waiting. */
  depth(): Promise<number>;
}

const BATCH_SIZE = 10;

type Message = Record<'MessageBody' | 'MessageGroupId' | 'MessageDeduplicationId', string>;

function messageFor({ eventId, resourceId }: Ringable, occasion?: string): Message {
  return {
    MessageBody: eventId,
    MessageGroupId: sha256(resourceId).toString('hex'),
    // Never the event id alone: SQS remembers an id for five minutes, and would swallow a replay.
    MessageDeduplicationId: occasion ? sha256(`${occasion} ${eventId}`).toString('hex') : randomUUID(),
  };
}

export class Queue implements Doorbell {
  constructor(
    private readonly client: SQSClient,
    private readonly url: string,
  ) {}

  async ring(row: Ringable, hint?: Hint): Promise<void> {
    const MessageAttributes = hint && { hint: hintAttribute(hint) };
    const command = new SendMessageCommand({ QueueUrl: this.url, ...messageFor(row), MessageAttributes });
    await awsCall('sqs:SendMessage', this.client.send(command));
  }

  async ringAll<Row extends Ringable>(rows: readonly Row[], occasion?: (row: Row) => string): Promise<void> {
    for (let start = 0; start < rows.length; start += BATCH_SIZE) {
      const entries = rows
        .slice(start, start + BATCH_SIZE)
        .map((row, at) => ({ Id: String(at), ...messageFor(row, occasion?.(row)) }));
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
}
