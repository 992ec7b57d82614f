import {
  type AttributeValue,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  ScanCommand,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { awsCall, undefinedOn } from '../errors';
import { FORMAT, type Layout, type QueryOptions, type Stored, stamp, type Table } from './table';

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

  async replace(previous: Stored<Row> | undefined, row: Row): Promise<Stored<Row> | undefined> {
    const stored = stamp(row);
    const command = new PutItemCommand({
      TableName: this.name,
      Item: toItem(stored),
      // The second half lets the SDK's retry through when its first attempt landed and only the reply was lost.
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

  async query(partition: string, { limit, index }: QueryOptions = {}): Promise<Stored<Row>[]> {
    const rows: Stored<Row>[] = [];
    let start: Item | undefined;
    do {
      const command = new QueryCommand({
        TableName: this.name,
        IndexName: index?.layout.name,
        ConsistentRead: !index,
        KeyConditionExpression: index ? '#partition = :partition AND #sort <= :upTo' : '#partition = :partition',
        ExpressionAttributeNames: {
          '#partition': (index?.layout ?? this.layout).partitionKey,
          ...(index && { '#sort': index.layout.sortKey }),
        },
        ExpressionAttributeValues: toItem({ ':partition': partition, ':upTo': index?.upTo }),
        Limit: limit && limit - rows.length,
        ExclusiveStartKey: start,
      });
      const page = await awsCall('dynamodb:Query', this.client.send(command));
      for (const item of page.Items ?? []) rows.push(this.toRow(item));
      start = page.LastEvaluatedKey;
    } while (start && rows.length !== limit);
    return rows;
  }

  async *scan(): AsyncIterable<Stored<Row>> {
    let start: Item | undefined;
    do {
      const command = new ScanCommand({
        TableName: this.name,
        ConsistentRead: true,
        ExclusiveStartKey: start,
        Limit: 1000,
      });
      const page = await awsCall('dynamodb:Scan', this.client.send(command));
      for (const item of page.Items ?? []) yield this.toRow(item);
      start = page.LastEvaluatedKey;
    } while (start);
  }

  private toRow(item: Item): Stored<Row> {
    const row = unmarshall(item) as Stored<Row>;
    if (row.format > FORMAT) {
      throw new Error(`${this.name} has a row in format ${row.format}. Upgrade goodvision-webhooks.`);
    }
    return row;
  }
}
