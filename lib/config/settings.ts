import { Duration, Token } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { DEFAULT_FORWARD_TIMEOUT, type ForwardSettings } from '../../core/forwarding/settings';
import {
  PROCESSOR_DEFAULTS,
  type ProcessorSettings,
  type QueueSettings,
  type ReceiverSettings,
} from '../../core/settings';
import { secretIdOf } from '../access/headers-secret';
import type { ForwardProps, NetworkProps, WebhookReceiverProps } from '../props';

export const DEFAULT_PATH = '/webhooks/goodvision';

export const DEFAULT_PROCESSOR_TIMEOUT: Duration = Duration.seconds(30);

// A new account may run 10 instances in all. First tries, retries and the sweeper then leave three to the receiver.
export const DEFAULT_MAX_CONCURRENCY = 4;

/** One customer can keep at most half of the instances busy. */
export function queueSettings({ maxConcurrency = DEFAULT_MAX_CONCURRENCY }: WebhookReceiverProps): QueueSettings {
  const instances = Token.isUnresolved(maxConcurrency) ? DEFAULT_MAX_CONCURRENCY : maxConcurrency;
  return { groupsPerCustomer: Math.floor(instances / 2) };
}

export function receiverSettings(props: WebhookReceiverProps): ReceiverSettings {
  const { applicationId, environment, productCodes, organizationIds, encrypted = false } = props;
  const rotationWindow = (props.rotationWindow ?? Duration.hours(1)).toMilliseconds();
  return {
    applicationId,
    environment,
    productCodes,
    organizationIds,
    encrypted,
    rotationWindow,
    ...queueSettings(props),
  };
}

export function processorSettings(props: WebhookReceiverProps): ProcessorSettings {
  return {
    gapWindow: props.gapWindow?.toMilliseconds() ?? PROCESSOR_DEFAULTS.gapWindow,
    onGap: props.onGap ?? PROCESSOR_DEFAULTS.onGap,
    retryFor: props.retryFor?.toMilliseconds() ?? PROCESSOR_DEFAULTS.retryFor,
    retention: props.retention?.toMilliseconds(),
    quietFor: props.quietFor?.toMilliseconds(),
    ...watchSettings(props),
    activeStatuses: props.activeStatuses,
    productCodes: props.productCodes,
  };
}

/** A function with a VPC of its own takes neither subnets nor security groups from the receiver's. */
export function networkOf(shared: NetworkProps, own: NetworkProps = {}): NetworkProps {
  const base = own.vpc && own.vpc !== shared.vpc ? {} : shared;
  const { vpc = base.vpc, vpcSubnets = base.vpcSubnets, securityGroups = base.securityGroups } = own;
  return { vpc, vpcSubnets, securityGroups };
}

export function forwardSettings(
  scope: Construct,
  { url, reconcileUrl, headersSecret, timeout }: ForwardProps,
  props: WebhookReceiverProps,
): ForwardSettings {
  const inVpc = Boolean(networkOf(props, props.processorProps).vpc);
  return {
    url,
    reconcileUrl,
    headersSecret: headersSecret && secretIdOf(scope, headersSecret),
    timeout: timeout?.toMilliseconds() ?? DEFAULT_FORWARD_TIMEOUT,
    inVpc,
  };
}

function watchSettings(props: WebhookReceiverProps): Pick<ProcessorSettings, 'lapseWindow' | 'reconcileEvery'> {
  const orDefault = (given?: Duration | false): number | undefined => {
    const time = given ?? (props.environment === 'production' && Duration.days(1));
    // A mistyped prop gets this far, and is reported with the other mistakes.
    return time && !time.isUnresolved?.() ? time.toMilliseconds?.() : undefined;
  };
  return { lapseWindow: orDefault(props.lapseWindow), reconcileEvery: orDefault(props.reconcileEvery) };
}

/** Up to this size, the receiver's lists leave room in its environment for the longest names and ARNs. */
const MAX_LIST_BYTES = 1500;

export type Lists = Partial<
  Pick<
    ReceiverSettings & ProcessorSettings,
    'productCodes' | 'organizationIds' | 'lapseWindow' | 'reconcileEvery' | 'activeStatuses'
  >
>;

/**
 * The settings that go in a file of a function's bundle, to leave room in its 4 KB of environment: the receiver's lists
 * when they are long, and always the processor's lists and watch settings, since the user adds variables there.
 * A list with a value that only a deploy knows stays in the environment.
 */
export function bundledLists(props: WebhookReceiverProps): Partial<Record<'receiver' | 'processor', Lists>> {
  const { productCodes, organizationIds } = props;
  const known = (lists: Lists): Lists | undefined => {
    const entries = Object.entries(lists).filter(
      ([, list]) => Array.isArray(list) && !list.some((id) => Token.isUnresolved(id)) && !Token.isUnresolved(list),
    );
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const both = { productCodes, organizationIds };
  const areLong = Buffer.byteLength(JSON.stringify(JSON.stringify(both))) > MAX_LIST_BYTES;
  return {
    receiver: areLong ? known(both) : undefined,
    processor: { ...known({ productCodes, activeStatuses: props.activeStatuses }), ...watchSettings(props) },
  };
}

export function retentionDays(logRetention: WebhookReceiverProps['logRetention']): RetentionDays {
  if (typeof logRetention === 'object') return logRetention.toDays({ integral: false });
  return logRetention ?? RetentionDays.ONE_MONTH;
}
