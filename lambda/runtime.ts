export type { CallbackContext } from '../core/callback-invocation';
export type { ErrorContext, OnError } from '../core/on-error';
export type {
  AccessChangedEvent,
  BuiltInEvents,
  Subscription,
  SubscriptionEvent,
  WebhookEvent,
} from '../core/protocol/events';
export type { EventContext, Gap, Handlers, SubscriptionOf } from '../core/stream/handlers';
export { type Callbacks, type CallbacksHandler, createCallbacks } from './callbacks/create-callbacks';
export { createProcessor, type ProcessorHandler } from './processor/create-processor';
