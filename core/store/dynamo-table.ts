import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  ScanCommand,
  type ScanOutput,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { awsCall, undefinedOn } from '../errors';
import {
  type Cursor,
  FORMAT,
  type IndexLayout,
  type Layout,
  type Page,
  type Query,
  type Stored,
  stamp,
  type Table,
} from './table';

type Item = Record<string, AttributeValue>;

const toItem = (row: unknown): Item => marshall(row as object, { removeUndefinedValues: true });

export class DynamoTable<Row> implements Table<Row> {
  constructor(
    private readonly client: DynamoDBClient,
    private readonly name: string,
    private readonly layout: Layout,
  ) {}

  async get(key: Partial<Row>): Promise<Stored<Row> | undefined> {
    const command = new GetItemCommand({ TableName: this.name, Key: toItem(key), ConsistentRead: true });
    const { Item } = await awsCall('dynamodb:GetItem', this.client.send(command));
    return Item && this.toRow(Item);
  }

  async getMany(keys: readonly Partial<Row>[]): Promise<Stored<Row>[]> {
    const rows: Stored<Row>[] = [];
    // DynamoDB leaves keys out when the reply is too large or it is throttling. It throws if it can read none.
    for (let Keys = keys.map(toItem), round = 0; Keys.length > 0; round++) {
      if (round > 0) await sleep(Math.min(10 * round, 200));
      const command = new BatchGetItemCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } });
      const { Responses, UnprocessedKeys } = await awsCall('dynamodb:BatchGetItem', this.client.send(command));
      for (const item of Responses?.[this.name] ?? []) rows.push(this.toRow(item));
      Keys = UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return rows;
  }

  async replace<New extends Row>(
    previous: Stored<Row> | undefined,
    row: New,
    revision?: string,
  ): Promise<Stored<New> | undefined> {
    const stored = stamp(row, revision);
    const command = new PutItemCommand({
      TableName: this.name,
      Item: toItem(stored),
      // The second half lets a retry through when the first attempt landed and only the reply was lost.
      ConditionExpression: `${previous ? '#revision = :previous' : 'attribute_not_exists(#revision)'} OR #revision = :own`,
      ExpressionAttributeNames: { '#revision': 'revision' },
      ExpressionAttributeValues: toItem({ ':own': stored.revision, ':previous': previous?.revision }),
    });
    const reply = awsCall('dynamodb:PutItem', this.client.send(command));
    return (await undefinedOn('ConditionalCheckFailedException', reply)) && stored;
  }

  async delete(key: Partial<Row>): Promise<void> {
    const command = new DeleteItemCommand({ TableName: this.name, Key: toItem(key) });
    await awsCall('dynamodb:DeleteItem', this.client.send(command));
  }

  async query({ partition, index, between, descending }: Query, limit: number, after?: Cursor): Promise<Page<Row>> {
    const { partitionKey, sortKey } = index ?? this.layout;
    const command = new QueryCommand({
      TableName: this.name,
      IndexName: index?.name,
      ConsistentRead: !index,
      KeyConditionExpression: `#partition = :partition${between ? ' AND #sort BETWEEN :from AND :to' : ''}`,
      ExpressionAttributeNames: { '#partition': partitionKey, ...(between && { '#sort': sortKey }) },
      ExpressionAttributeValues: toItem({ ':partition': partition, ':from': between?.[0], ':to': between?.[1] }),
      ScanIndexForward: !descending,
      Limit: limit,
      ExclusiveStartKey: after && toItem(after),
    });
    return this.toPage(await awsCall('dynamodb:Query', this.client.send(command)));
  }

  async scan(limit: number, after?: Cursor, index?: IndexLayout): Promise<Page<Row>> {
    const command = new ScanCommand({
      TableName: this.name,
      IndexName: index?.name,
      ConsistentRead: !index,
      ExclusiveStartKey: after && toItem(after),
      Limit: limit,
    });
    return this.toPage(await awsCall('dynamodb:Scan', this.client.send(command)));
  }

  private toPage({ Items = [], LastEvaluatedKey }: ScanOutput): Page<Row> {
    return { rows: Items.map((item) => this.toRow(item)), next: LastEvaluatedKey && unmarshall(LastEvaluatedKey) };
  }

  private toRow(item: Item): Stored<Row> {
    const row = unmarshall(item) as Stored<Row>;
    if (row.format > FORMAT) {
      throw new Error(`${this.name} has a row in format ${row.format}. Upgrade goodvision-webhooks.`);
    }
    return row;
  }
}
