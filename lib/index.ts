export type { DomainProps, ThrottleProps, UserFunctionProps, WebhookReceiverProps } from './props';
export { WebhookReceiver } from './webhook-receiver';
