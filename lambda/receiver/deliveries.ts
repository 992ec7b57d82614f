// Builds the receiver's AWS clients. This is bundled apart from the entry, which loads it for the first request that is
// not a challenge, so that a challenge does not wait for the SDK.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { OpenAnyTable } from '../../core/probe';
import { checkEvent } from '../../core/protocol/check-event';
import type { CredentialName } from '../../core/protocol/credential-names';
import { orRefusal } from '../../core/protocol/refusal';
import type { RecheckReply } from '../../core/recheck';
import { ENV, env, type TableName } from '../../core/settings';
import { ChangeWindow } from '../../core/store/change-window';
import { DynamoTable } from '../../core/store/dynamo-table';
import { Entries } from '../../core/store/entries';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { NONCES_LAYOUT, Nonces } from '../../core/store/nonces';
import { Proofs } from '../../core/store/proofs';
import { QUARANTINE_LAYOUT, Quarantine } from '../../core/store/quarantine';
import { Queue } from '../../core/store/queue';
import { readSecret, type SecretVersion, type Stage } from '../../core/store/secrets';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import type { Layout, Table } from '../../core/store/table';
import { createClient, WHILE_SENDER_WAITS } from '../aws/create-client';
import { readReceiverSettings } from '../read-settings';
import { Keyring } from './keyring';
import type { Delivery, Success, Trace } from './outcome';
import { type Receiver, receive } from './receive';
import { validators } from './schemas';

const settings = readReceiverSettings();
const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', WHILE_SENDER_WAITS);
const secrets = createClient(SecretsManagerClient, 'SECRETS_MANAGER', WHILE_SENDER_WAITS);
const queueUrl = env('queue');
let queue: Queue | undefined;

/** The ring is an event's last call, so its first calls need not wait for this. */
function openQueue(): Queue {
  queue ??= new Queue(createClient(SQSClient, 'SQS', WHILE_SENDER_WAITS), queueUrl, settings.groupsPerCustomer);
  return queue;
}

const openTable = <Row>(name: TableName, layout: Layout): Table<Row> => new DynamoTable(dynamodb, env(name), layout);
const readCredential = (name: CredentialName, stage: Stage): Promise<SecretVersion | undefined> =>
  readSecret(secrets, env(name), stage);

const receiver: Receiver = {
  settings,
  schemas: new Map(Object.entries(validators)),
  keyring: new Keyring({
    settings,
    changeWindow: new ChangeWindow(openTable('nonces', NONCES_LAYOUT)),
    proofs: new Proofs(openTable('nonces', NONCES_LAYOUT)),
    readSecret: readCredential,
    now: Date.now,
  }),
  nonces: new Nonces(openTable('nonces', NONCES_LAYOUT)),
  inbox: new Inbox(openTable('inbox', INBOX_LAYOUT)),
  entries: new Entries(openTable('subscriptions', SUBSCRIPTIONS_LAYOUT)),
  quarantine: new Quarantine(openTable('quarantine', QUARANTINE_LAYOUT)),
  doorbell: { ring: (row) => openQueue().ring(row) },
  // After the nonce's request has gone out, so that the work falls in the wait for its answer.
  onSigned: () => void (queue ?? setImmediate(openQueue)),
  invokeCallback: process.env[ENV.callbacks]
    ? async (payload, deadline) => (await import('./invoke')).invokeCallback(payload, deadline)
    : undefined,
  now: Date.now,
};

/** The same clients, for a probe. */
export const reach: { openTable: OpenAnyTable; readSecret: typeof readCredential; doorbell: Receiver['doorbell'] } = {
  openTable,
  readSecret: readCredential,
  doorbell: receiver.doorbell,
};

export function receiveDelivery(delivery: Delivery, trace: Trace): Promise<Success> {
  return receive(receiver, delivery, trace);
}

/** Checks an event against the deployed schemas and scope, for `gvhook events readmit`. It touches no store. */
export function recheck(event: string): RecheckReply {
  const refusal = orRefusal(() => checkEvent(JSON.parse(event), settings, receiver.schemas));
  return refusal ? { refusal: { code: refusal.code, field: refusal.field, problem: refusal.problem } } : {};
}
