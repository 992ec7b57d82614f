// Connects the user's handlers to the drain and to DynamoDB.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SYSTEM_CLOCK } from '../../core/clock';
import { type Finding, type ProbeReply, type ProbeRequest, unusedId } from '../../core/probe';
import { env, type TableName } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { subscriptionKey } from '../../core/store/entries';
import { type QueueRecord, ringOf } from '../../core/store/ring';
import { openStreamStores } from '../../core/store/stores';
import type { Layout, Table } from '../../core/store/table';
import { drain } from '../../core/stream/drain';
import type { Processor } from '../../core/stream/processor';
import { report } from '../../core/telemetry';
import { tellDev } from '../../core/user-errors';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { readProcessorSettings } from '../read-settings';
import { answerProbe } from './probe';

export interface Drainer {
  handle(record: QueueRecord, deadline: number): Promise<void>;
  probe(request: ProbeRequest): Promise<ProbeReply>;
  /** Looks at a stream that does not exist, which opens the connections and runs the reads' code once. */
  warmUp(): Promise<unknown>;
}

export type UserCode = Pick<Processor, 'handlers' | 'onError' | 'guard'>;

/** Where events go beside the handlers. */
export interface Outputs extends Pick<Processor, 'forwarder' | 'publish'> {
  readonly probeSecrets?: () => Promise<Finding>[];
  readonly requireBus?: () => Promise<void>;
}

export function startDrainer(userCode: UserCode, outputs: Outputs = {}): Drainer {
  const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
  const open = <Row>(name: TableName, layout: Layout): Table<Row> => new DynamoTable(dynamodb, env(name), layout);
  const stores = openStreamStores(open);
  const processor: Processor = {
    settings: readProcessorSettings(),
    ...userCode,
    forwarder: outputs.forwarder,
    publish: outputs.publish,
    ...stores,
    doorbell: { ring: async (...ring) => (await import('./queues')).doorbell.ring(...ring) },
    retries: { ring: async (...ring) => (await import('./queues')).retries.ring(...ring) },
    report,
    onUserError: tellDev,
    ...SYSTEM_CLOCK,
  };
  return {
    handle: (record, deadline) => drain(processor, ringOf(record), deadline),
    probe: (request) => answerProbe(request, processor, open, outputs),
    warmUp: () => drain(processor, { eventId: unusedId(), hint: subscriptionKey(unusedId()) }, Infinity),
  };
}
