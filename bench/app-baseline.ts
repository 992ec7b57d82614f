// A running app that reads the row which processor-baseline.ts writes.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient, GetCommand } from '@aws-sdk/lib-dynamodb';

const documents = DynamoDBDocumentClient.from(new DynamoDBClient());

export async function handler(): Promise<object> {
  const { Item } = await documents.send(
    new GetCommand({
      TableName: process.env.GVHOOK_SUBSCRIPTIONS_TABLE,
      Key: { id: 'upserted' },
      ConsistentRead: true,
    }),
  );
  return { statusCode: Item?.resource_version === 3 ? 200 : 500 };
}
