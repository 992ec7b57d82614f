export { type Callbacks, type CallbacksHandler, createCallbacks } from './create-callbacks';
export { createProcessor, type ProcessorHandler } from './processor/create-processor';
export type { EventContext, Gap, Handlers } from './processor/handlers';
export type {
  AccessChangedEvent,
  BuiltInEvents,
  Subscription,
  SubscriptionEvent,
  WebhookEvent,
} from './protocol/events';
