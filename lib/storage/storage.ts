import { CfnDeletionPolicy, Duration, Lazy, RemovalPolicy } from 'aws-cdk-lib';
import {
  AttributeType,
  BillingMode,
  type CfnTable,
  ProjectionType,
  Table,
  TableEncryption,
} from 'aws-cdk-lib/aws-dynamodb';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { TableName } from '../../core/settings';
import { ORGANIZATION_INDEX } from '../../core/store/entries';
import { DUE_INDEX, INBOX_LAYOUT, TIME_INDEX } from '../../core/store/inbox';
import { NONCES_LAYOUT } from '../../core/store/nonces';
import { QUARANTINE_LAYOUT, STATE_INDEX } from '../../core/store/quarantine';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import type { IndexLayout, Layout } from '../../core/store/table';
import type { WebhookReceiverProps } from '../props';
import { explainToNag } from '../template/nag';
import { marked } from '../template/parts';

/**
 * A message whose invocation died comes back soon after its lease has ended. AWS advises six time-outs, so that no
 * message is lost to throttling. Here the sweeper makes up for a lost one, and its group would wait all that time.
 */
export function redeliveredAfter(processorTimeout: Duration): Duration {
  return processorTimeout.plus(Duration.seconds(10));
}

export type Tables = Readonly<Record<TableName, Table>>;

export interface Queues {
  /** FIFO, for first tries. */
  readonly queue: Queue;
  /** For rings that are delayed, and for the sweeper's. */
  readonly retries: Queue;
  readonly deadLetters: Queue;
}

export function createTables(
  scope: Construct,
  { encryptionKey, removalPolicy = RemovalPolicy.RETAIN }: WebhookReceiverProps,
): Tables {
  const create = (
    id: string,
    part: TableName,
    { partitionKey, sortKey }: Layout,
    timeToLiveAttribute?: string,
  ): Table => {
    const precious = part !== 'nonces';
    const table = new Table(scope, id, {
      partitionKey: { name: partitionKey, type: AttributeType.STRING },
      sortKey: sortKey ? { name: sortKey, type: AttributeType.STRING } : undefined,
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute,
      encryption: encryptionKey && TableEncryption.CUSTOMER_MANAGED,
      encryptionKey,
      removalPolicy: precious ? removalPolicy : RemovalPolicy.DESTROY,
      deletionProtection: precious,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: precious },
    });
    if (precious) protectWhileRetained(table);
    return marked(scope, part, table);
  };
  const tables = {
    nonces: create('Nonces', 'nonces', NONCES_LAYOUT, 'expiresAt'),
    inbox: create('Inbox', 'inbox', INBOX_LAYOUT),
    subscriptions: create('Subscriptions', 'subscriptions', SUBSCRIPTIONS_LAYOUT),
    quarantine: create('Quarantine', 'quarantine', QUARANTINE_LAYOUT, 'expiresAt'),
  };
  // CloudFormation adds at most one index to a table in one update.
  for (const index of [DUE_INDEX, TIME_INDEX]) addIndex(tables.inbox, index);
  addIndex(tables.subscriptions, ORGANIZATION_INDEX);
  addIndex(tables.quarantine, STATE_INDEX);
  explainToNag(
    tables.nonces,
    ['DDB3', 'DynamoDBPITREnabled', 'DynamoDBInBackupPlan'],
    'A nonce matters for 15 minutes, so there is nothing to restore.',
  );
  return tables;
}

/** Decided at synth, after any `RemovalPolicies.of(stack)`. CloudFormation cannot delete a table that is protected. */
function protectWhileRetained(table: Table): void {
  const resource = table.node.defaultChild as CfnTable;
  resource.deletionProtectionEnabled = Lazy.any({
    produce: () => resource.cfnOptions.deletionPolicy !== CfnDeletionPolicy.DELETE,
  });
}

function addIndex(table: Table, { name, partitionKey, sortKey, sortKeyType, projected }: IndexLayout): void {
  table.addGlobalSecondaryIndex({
    indexName: name,
    partitionKey: { name: partitionKey, type: AttributeType.STRING },
    sortKey: { name: sortKey, type: sortKeyType === 'number' ? AttributeType.NUMBER : AttributeType.STRING },
    ...(projected.length > 0
      ? { projectionType: ProjectionType.INCLUDE, nonKeyAttributes: [...projected] }
      : { projectionType: ProjectionType.KEYS_ONLY }),
  });
}

export function createQueues(scope: Construct, encryptionKey: IKey | undefined, processorTimeout: Duration): Queues {
  const common: QueueProps = {
    enforceSSL: true,
    encryption: encryptionKey ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED,
    encryptionMasterKey: encryptionKey,
  };
  const deadLetters = new Queue(scope, 'DeadLetters', { ...common, fifo: true, retentionPeriod: Duration.days(14) });
  const visibilityTimeout = Duration.seconds(redeliveredAfter(processorTimeout).toSeconds());
  const queue = new Queue(scope, 'Queue', {
    ...common,
    fifo: true,
    fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
    deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
    visibilityTimeout,
    // About a quarter of an hour with the default time-out, so that a short outage leaves no dead letters.
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: 20 },
  });
  const retries = new Queue(scope, 'Retries', { ...common, visibilityTimeout, retentionPeriod: Duration.minutes(10) });
  explainToNag(
    retries,
    ['SQS3'],
    'A message only points to a row of the inbox, and the sweeper replaces one that expires.',
  );
  return {
    queue: marked(scope, 'queue', queue),
    retries: marked(scope, 'retries', retries),
    deadLetters: marked(scope, 'deadLetters', deadLetters),
  };
}
