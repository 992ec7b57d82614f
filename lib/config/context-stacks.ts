import { type App, ArnFormat, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { type IKey, Key } from 'aws-cdk-lib/aws-kms';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { isObject, type JsonObject } from '../../core/protocol/exact-json';
import type { WebhookReceiverProps } from '../props';
import { WebhookReceiver } from '../webhook-receiver';

const DAY = 24 * 3600;

/** Adds one stack for each entry of the `goodvision` context: its name, and the props that JSON can hold. */
export function addContextStacks(app: App): Stack[] {
  const context: unknown = app.node.tryGetContext('goodvision');
  // `cdk -c goodvision=...` gives a string.
  const entries: unknown = typeof context === 'string' ? JSON.parse(context) : context;
  if (!isObject(entries) || !Object.values(entries).every(isObject)) {
    throw new Error('The "goodvision" context in cdk.json must map each stack name to its props.');
  }
  return Object.entries(entries as Record<string, JsonObject>).map(([name, { env, ...entry }]) => {
    const stack = new Stack(app, name, {
      env: env as JsonObject | undefined,
      description: 'Receives GoodVision webhooks',
    });
    new WebhookReceiver(stack, 'Webhooks', toProps(stack, entry));
    return stack;
  });
}

/**
 * Converts JSON values to props. A value that does not convert is passed on unchanged, so that the construct reports it
 * along with every other mistake.
 */
function toProps(stack: Stack, entry: JsonObject): WebhookReceiverProps {
  const seconds = (value: unknown): unknown =>
    typeof value === 'number' && value >= 0 ? Duration.seconds(value) : value;
  const architecture = (name: unknown): unknown =>
    [Architecture.ARM_64, Architecture.X86_64].find((known) => known.name === name) ?? name;
  const functionProps = (given: unknown): unknown =>
    isObject(given)
      ? { ...given, timeout: seconds(given.timeout), architecture: architecture(given.architecture) }
      : given;
  const { domain, forwardTo, logRetention } = entry;

  return {
    ...entry,
    gapWindow: seconds(entry.gapWindow),
    retryFor: seconds(entry.retryFor),
    retention: seconds(entry.retention),
    lapseWindow: seconds(entry.lapseWindow),
    reconcileEvery: seconds(entry.reconcileEvery),
    quietFor: seconds(entry.quietFor),
    rotationWindow: seconds(entry.rotationWindow),
    removalPolicy:
      Object.entries(RemovalPolicy).find(([name]) => name === entry.removalPolicy)?.[1] ?? entry.removalPolicy,
    // Logs are kept for whole days, so a smaller number can only mean days.
    logRetention: Number(logRetention) >= DAY ? seconds(logRetention) : logRetention,
    processorProps: functionProps(entry.processorProps),
    callbackProps: functionProps(entry.callbackProps),
    forwardTo: isObject(forwardTo)
      ? { ...forwardTo, timeout: seconds(forwardTo.timeout), headersSecret: toSecret(stack, forwardTo.headersSecret) }
      : forwardTo,
    alarmTopic: fromArn(entry.alarmTopic, (arn) => Topic.fromTopicArn(stack, 'AlarmTopic', arn)),
    encryptionKey: fromArn(entry.encryptionKey, (arn) => Key.fromKeyArn(stack, 'Key', arn)),
    eventBus: fromArn(entry.eventBus, (arn) => EventBus.fromEventBusArn(stack, 'EventBus', arn)),
    domain: isObject(domain)
      ? {
          ...domain,
          certificate: fromArn(domain.certificate, (arn) => Certificate.fromCertificateArn(stack, 'Certificate', arn)),
          hostedZone: isObject(domain.hostedZone)
            ? HostedZone.fromHostedZoneAttributes(stack, 'Zone', domain.hostedZone as never)
            : domain.hostedZone,
        }
      : domain,
  } as WebhookReceiverProps;
}

const SECRET_ID = /^(arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:)?[\w/+=.@-]+$/;

/** From a name or an ARN, or from `{ secret, encryptionKey }` for one that has a KMS key of its own. */
function toSecret(stack: Stack, value: unknown): unknown {
  const { secret, encryptionKey: key, ...unknown } = isObject(value) ? value : ({ secret: value } as JsonObject);
  if (typeof secret !== 'string' || !SECRET_ID.test(secret) || Object.keys(unknown).length > 0) return value;
  const isArn = secret.startsWith('arn:');
  const arnFormat = ArnFormat.COLON_RESOURCE_NAME;
  const arn = isArn
    ? secret
    : stack.formatArn({ service: 'secretsmanager', resource: 'secret', resourceName: secret, arnFormat });
  return Secret.fromSecretAttributes(stack, 'HeadersSecret', {
    [isArn && /-[a-z\d]{6}$/i.test(arn) ? 'secretCompleteArn' : 'secretPartialArn']: arn,
    encryptionKey: fromArn(key, (keyArn) => Key.fromKeyArn(stack, 'HeadersKey', keyArn)) as IKey | undefined,
  });
}

function fromArn(value: unknown, find: (arn: string) => unknown): unknown {
  return typeof value === 'string' && value.startsWith('arn:') ? find(value) : value;
}
