import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { WARM_UP } from '../../core/bundling/warm-up';
import type { ProbeRequest } from '../../core/probe';
import type { BuiltInEvents } from '../../core/protocol/events';
import { ENV, env, type TableName } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { type QueueRecord, ringOf } from '../../core/store/ring';
import { openStreamStores } from '../../core/store/stores';
import type { Layout, Table } from '../../core/store/table';
import { SYSTEM_CLOCK } from '../../core/stream/clock';
import { drain } from '../../core/stream/drain';
import { type AnyHandlers, checkHandlers, HANDLERS, type Handlers, type NoWildcards } from '../../core/stream/handlers';
import type { Processor } from '../../core/stream/processor';
import { report } from '../../core/telemetry';
import { tellDev } from '../../core/user-errors';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { warmUp } from '../aws/shortcuts/warm-up';
import { type Handler, loggedHandler } from '../logged-handler';
import { readProcessorSettings } from '../read-settings';

/** The part of an SQS event that we use. */
export interface QueueEvent {
  readonly Records: readonly QueueRecord[];
}

export type ProcessorHandler = Handler<QueueEvent>;

/** Makes the processor's Lambda handler. Export it as `handler` from the file named by the `handlers` prop. */
export function createProcessor<Events = BuiltInEvents, Keys extends keyof NoInfer<Events> = never>(
  definition: Handlers<NoInfer<Events>> & { readonly on?: NoWildcards<Keys> } = {},
): ProcessorHandler {
  const handlers = definition as unknown as AnyHandlers;
  checkHandlers(handlers);
  // Not before it is needed: a unit test imports this with no environment.
  let processor: Processor | undefined;
  const connected = async (): Promise<Processor> => (processor ??= await connect(handlers));
  Object.assign(globalThis, { [WARM_UP]: () => warmUp(async () => (await connected()).control.read()) });

  const handler = loggedHandler<QueueEvent | ProbeRequest, unknown>('processor', async (event, context) => {
    if ('probe' in event) return (await import('./probe')).answerProbe(event, handlers, tableOpener());
    const deadline = Date.now() + context.getRemainingTimeInMillis();
    for (const record of event.Records) await drain(await connected(), ringOf(record), deadline);
    return undefined;
  });
  return Object.assign(handler as ProcessorHandler, { [HANDLERS]: handlers });
}

function tableOpener(): <Row>(name: TableName, layout: Layout) => Table<Row> {
  const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
  return (name, layout) => new DynamoTable(dynamodb, env(name), layout);
}

async function connect(handlers: AnyHandlers): Promise<Processor> {
  return {
    settings: readProcessorSettings(),
    handlers,
    forwarder: process.env[ENV.forwardTo] ? (await import('./forwarder')).forwarder : undefined,
    ...openStreamStores(tableOpener()),
    publish: process.env[ENV.eventBus] ? async (row) => (await import('./event-bus')).publish(row) : undefined,
    report,
    onUserError: tellDev,
    ...SYSTEM_CLOCK,
  };
}
