import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { BuiltInEvents } from '../../core/protocol/events';
import { ENV, env } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { SUBSCRIPTIONS_LAYOUT, Subscriptions } from '../../core/store/subscriptions';
import { drain } from '../../core/stream/drain';
import { type AnyHandlers, checkHandlers, HANDLERS, type Handlers } from '../../core/stream/handlers';
import type { Processor } from '../../core/stream/processor';
import { report } from '../../core/telemetry';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { type Handler, loggedHandler } from '../logged-handler';

/** The part of an SQS event that we use. */
export interface QueueEvent {
  readonly Records: readonly {
    readonly body: string;
    readonly attributes: { readonly SentTimestamp: string; readonly ApproximateReceiveCount: string };
  }[];
}

export type ProcessorHandler = Handler<QueueEvent>;

/** Makes the processor's Lambda handler. Export it as `handler` from the file named by the `handlers` prop. */
export function createProcessor<Events = BuiltInEvents>(definition: Handlers<NoInfer<Events>> = {}): ProcessorHandler {
  const handlers = definition as AnyHandlers;
  checkHandlers(handlers);
  // Not before the first message: a unit test imports this with no environment.
  let processor: Processor | undefined;

  const handler = loggedHandler<QueueEvent, void>('processor', async ({ Records }, context) => {
    // No further event starts in the second half of the time-out. What is left stays due for the sweeper.
    const reserve = context.getRemainingTimeInMillis() / 2;
    processor ??= connect(handlers);
    for (const { body, attributes } of Records) {
      const redelivered = Number(attributes.ApproximateReceiveCount) > 1;
      const ring = { eventId: body, sentAt: Number(attributes.SentTimestamp), redelivered };
      await drain(processor, ring, () => context.getRemainingTimeInMillis() > reserve);
    }
  });
  return Object.assign(handler, { [HANDLERS]: handlers });
}

function connect(handlers: AnyHandlers): Processor {
  const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
  return {
    settings: JSON.parse(env('settings')),
    handlers,
    inbox: new Inbox(new DynamoTable(dynamodb, env('inbox'), INBOX_LAYOUT)),
    subscriptions: new Subscriptions(new DynamoTable(dynamodb, env('subscriptions'), SUBSCRIPTIONS_LAYOUT)),
    publish: process.env[ENV.eventBus] ? async (row) => (await import('./event-bus')).publish(row) : undefined,
    report,
    now: Date.now,
  };
}
