// On AWS a lease ends when its invocation must have. Here an invocation may stand at a breakpoint for an hour, and we
// know when one has died, so `gvhook dev` moves the end. It leaves the head's revision, so the owner can still commit.
import { type DynamoDBClient, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { awsCall, undefinedOn } from '../../core/errors';
import { ENV } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { HEAD } from '../../core/store/subscriptions';
import { LEASE_MARGIN } from '../../core/stream/lease';
import type { LocalFunction } from './local-function';

/** The leases of one processor, each found by an event of its stream. */
export class Leases {
  constructor(
    private readonly dynamodb: DynamoDBClient,
    private readonly processor: LocalFunction,
  ) {}

  /** Gives a lease that was taken after `startedAt` a whole time-out from now. An older one has lost its owner. */
  renew(eventId: string, startedAt: number): Promise<void> {
    return this.moveEnd(eventId, this.endOfOneTakenAt(Date.now()), '>=', this.endOfOneTakenAt(startedAt));
  }

  /** Ends a lease that was taken before `diedAt`. */
  end(eventId: string, diedAt: number): Promise<void> {
    return this.moveEnd(eventId, Date.now(), '<', this.endOfOneTakenAt(diedAt));
  }

  private endOfOneTakenAt(time: number): number {
    return time + this.processor.config.timeoutSeconds * 1000 + LEASE_MARGIN;
  }

  private async moveEnd(eventId: string, until: number, comparison: '>=' | '<', bound: number): Promise<void> {
    const { env } = this.processor.config;
    const row = await new Inbox(new DynamoTable(this.dynamodb, String(env[ENV.inbox]), INBOX_LAYOUT)).get(eventId);
    if (!row) return;
    const command = new UpdateItemCommand({
      TableName: env[ENV.subscriptions],
      Key: { stream: { S: row.stream }, position: { S: HEAD } },
      UpdateExpression: 'SET #lease.#until = :until',
      ConditionExpression: `#lease.#until ${comparison} :bound`,
      ExpressionAttributeNames: { '#lease': 'lease', '#until': 'until' },
      ExpressionAttributeValues: { ':until': { N: String(until) }, ':bound': { N: String(bound) } },
    });
    await undefinedOn('ConditionalCheckFailedException', awsCall('dynamodb:UpdateItem', this.dynamodb.send(command)));
  }
}
