import { Duration } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { PROCESSOR_DEFAULTS, type ProcessorSettings, type ReceiverSettings } from '../../core/settings';
import type { WebhookReceiverProps } from '../props';

export const DEFAULT_PATH = '/webhooks/goodvision';

export function receiverSettings(props: WebhookReceiverProps): ReceiverSettings {
  const { applicationId, environment, productCodes, organizationIds, encrypted = false } = props;
  const rotationWindow = (props.rotationWindow ?? Duration.hours(1)).toMilliseconds();
  return { applicationId, environment, productCodes, organizationIds, encrypted, rotationWindow };
}

export function processorSettings(props: WebhookReceiverProps): ProcessorSettings {
  return {
    gapWindow: props.gapWindow?.toMilliseconds() ?? PROCESSOR_DEFAULTS.gapWindow,
    onGap: props.onGap ?? PROCESSOR_DEFAULTS.onGap,
    retryFor: props.retryFor?.toMilliseconds() ?? PROCESSOR_DEFAULTS.retryFor,
    retention: props.retention?.toMilliseconds(),
    quietFor: props.quietFor?.toMilliseconds(),
    productCodes: props.productCodes,
  };
}

export function retentionDays(logRetention: WebhookReceiverProps['logRetention']): RetentionDays {
  if (typeof logRetention === 'object') return logRetention.toDays({ integral: false });
  return logRetention ?? RetentionDays.ONE_MONTH;
}
