import { ConditionalCheckFailedException, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient, PutCommand } from '@aws-sdk/lib-dynamodb';

export interface Account {
  readonly subscriptionId: string;
  readonly organizationId: string;
  readonly plan: string | null;
  readonly paid: boolean;
  readonly version: number;
}

export interface Accounts {
  save(account: Account): Promise<void>;
  /** The app asks GoodVision about this member's access before it serves them again. */
  flagMember(membershipId: string): Promise<void>;
}

export function dynamoAccounts(table: string | undefined): Accounts {
  const requestHandler = { requestTimeout: 3000, throwOnRequestTimeout: true };
  const client = DynamoDBDocumentClient.from(new DynamoDBClient({ requestHandler }));
  return {
    async save(account) {
      const put = new PutCommand({
        TableName: table,
        Item: { id: `subscription#${account.subscriptionId}`, ...account },
        // A handler may run twice, so an account never takes a version below its own.
        ConditionExpression: 'attribute_not_exists(version) OR version <= :version',
        ExpressionAttributeValues: { ':version': account.version },
      });
      await client.send(put).catch((error: unknown) => {
        if (!(error instanceof ConditionalCheckFailedException)) throw error;
      });
    },
    async flagMember(membershipId) {
      await client.send(
        new PutCommand({ TableName: table, Item: { id: `member#${membershipId}`, checkAccess: true } }),
      );
    },
  };
}
