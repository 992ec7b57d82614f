export type {
  DomainProps,
  ForwardProps,
  NetworkProps,
  ThrottleProps,
  UserFunctionProps,
  WebhookReceiverProps,
} from './props';
export { WebhookReceiver } from './webhook-receiver';
