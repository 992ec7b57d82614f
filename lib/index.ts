export type { DomainProps, ForwardProps, ThrottleProps, UserFunctionProps, WebhookReceiverProps } from './props';
export { WebhookReceiver } from './webhook-receiver';
