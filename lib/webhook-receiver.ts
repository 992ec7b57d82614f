import { Stack } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { Alarm, Dashboard } from 'aws-cdk-lib/aws-cloudwatch';
import type { Grant, IGrantable, IRole } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { CfnSecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { writeClientConfig } from '../core/client-config';
import { type Deployment, RELEASE } from '../core/settings';
import { headersSecretMistakes } from './access/headers-secret';
import { Access } from './access/permissions';
import { createDomain } from './api/domain';
import { gatewayOrigin, letRouteInvoke } from './api/endpoint';
import { createHttpEndpoint } from './api/http-api';
import { createRestEndpoint } from './api/rest-api';
import { DEFAULT_PATH, DEFAULT_PROCESSOR_TIMEOUT, processorSettings, receiverSettings } from './config/settings';
import { propMistakes } from './config/validate-props';
import { createBundles } from './functions/bundles';
import { bundleIfChosen } from './functions/chosen-stack';
import { createFunctions, type Functions } from './functions/functions';
import { topicMistakes } from './monitoring/alarm-topic';
import { createAlarms } from './monitoring/alarms';
import { createDashboard } from './monitoring/dashboard';
import { letLogsUse } from './monitoring/logs';
import type { WebhookReceiverProps } from './props';
import type { Resources } from './storage/resources';
import { createForwardingSecret, createSecrets, restrictReaders } from './storage/secrets';
import { createQueues, createTables, type Queues, type Tables } from './storage/storage';
import { describeDeployment } from './template/describe';
import { idInStack } from './template/parts';

/** Receives one GoodVision application's webhooks in one environment, and applies each event once and in order. */
export class WebhookReceiver extends Construct {
  /** The callback URL for the GoodVision Console. */
  readonly url: string;
  /** For the `GOODVISION_CLIENT` variable of an app that uses the client. It holds no secret. */
  readonly clientConfig: string;
  /** The function that runs `handlers`. Grant it what they need. */
  readonly processor: LambdaFunction;
  /** The function that runs `callbacks`, if there are any. */
  readonly callbacks?: LambdaFunction;
  /** The HTTP API, for another receiver's `api` prop. Undefined with `webAcl`. */
  readonly api?: IHttpApi;
  readonly alarms: readonly Alarm[];
  readonly dashboard: Dashboard;
  /** These five are for a backup plan, a tag, an aspect or a log subscription. For access, use the grant methods. */
  readonly functions: Functions;
  readonly tables: Tables;
  readonly queues: Queues;
  readonly secrets: readonly CfnSecret[];
  readonly logGroups: readonly LogGroup[];

  private readonly access: Access;

  constructor(scope: Construct, id: string, props: WebhookReceiverProps) {
    super(scope, id);
    bundleIfChosen(this);
    const mistakes = [
      ...propMistakes(props ?? {}),
      ...topicMistakes(this, props?.alarmTopic),
      ...headersSecretMistakes(this, props?.forwardTo?.headersSecret),
    ];
    const bundles = createBundles(this, props ?? {}, mistakes);
    if (mistakes.length > 0) {
      throw new Error(`The props of WebhookReceiver ${this.node.path} need fixing:\n- ${mistakes.join('\n- ')}`);
    }

    const { encryptionKey, webAcl, path = DEFAULT_PATH } = props;
    if (encryptionKey) letLogsUse(this, encryptionKey);
    this.tables = createTables(this, props);
    this.queues = createQueues(this, encryptionKey, props.processorProps?.timeout ?? DEFAULT_PROCESSOR_TIMEOUT);
    const resources: Resources = {
      tables: this.tables,
      ...this.queues,
      secrets: createSecrets(this, props),
      forwardingSecret: props.forwardTo && createForwardingSecret(this, props),
      encryptionKey,
    };
    const functions = createFunctions(this, props, bundles, resources);
    const { receiver } = functions;
    this.access = new Access(this, resources, functions, props);
    if (props.secretReaders) restrictReaders(this, resources.secrets, receiver.role as IRole, props.secretReaders);

    const endpoint = webAcl
      ? createRestEndpoint(this, { ...props, webAcl }, path, receiver)
      : createHttpEndpoint(this, props, path, receiver);
    letRouteInvoke(this, endpoint, path, receiver);

    this.url = (props.domain ? createDomain(this, props.domain, endpoint) : gatewayOrigin(this, endpoint)) + path;
    this.clientConfig = writeClientConfig({ region: Stack.of(this).region, tables: tableNames(resources) });
    this.functions = functions;
    this.secrets = this.node.children.filter((child) => child instanceof CfnSecret);
    this.logGroups = this.node.children.filter((child) => child instanceof LogGroup);
    this.processor = functions.processor;
    this.callbacks = functions.callbacks;
    this.api = endpoint.httpApi;
    this.alarms = createAlarms(this, props, { ...functions, ...resources, endpoint });
    this.dashboard = createDashboard(this, this.alarms, { ...functions, ...resources, ...endpoint });
    this.addOutputs(props, resources, receiver);
  }

  /** Lets an app use the client. It can read by key, and cannot scan or write. */
  grantReadSubscriptions(grantee: IGrantable): Grant {
    return this.access.grantReadSubscriptions(grantee);
  }

  /** Lets someone use `gvhook events list|show` and `gvhook subscriptions list|show`. */
  grantReadEvents(grantee: IGrantable): Grant {
    return this.access.grantReadEvents(grantee);
  }

  /** Lets someone use every `gvhook` command but `forwarding secret`. They can replace the secrets, and not read them. */
  grantOperate(grantee: IGrantable): Grant {
    return this.access.grantOperate(grantee);
  }

  /** Lets someone use `gvhook forwarding secret`, or a backend read the key itself. It needs `forwardTo`. */
  grantReadForwardingSecret(grantee: IGrantable): Grant {
    return this.access.grantReadForwardingSecret(grantee);
  }

  private addOutputs(props: WebhookReceiverProps, resources: Resources, receiver: LambdaFunction): void {
    const deployment: Deployment = {
      release: RELEASE,
      id: idInStack(this),
      url: this.url,
      settings: receiverSettings(props),
      processorTimeout: (props.processorProps?.timeout ?? DEFAULT_PROCESSOR_TIMEOUT).toMilliseconds(),
      processing: { ...processorSettings(props), productCodes: undefined },
      tables: tableNames(resources),
      secrets: resources.secrets,
      forwardingSecret: resources.forwardingSecret,
      queueUrl: resources.queue.queueUrl,
      deadLetterQueueUrl: resources.deadLetters.queueUrl,
      receiverFunction: receiver.functionArn,
      processorFunction: this.processor.functionArn,
    };
    describeDeployment(this, deployment);
  }
}

function tableNames({ tables }: Resources): Deployment['tables'] {
  return Object.fromEntries(
    Object.entries(tables).map(([name, table]) => [name, table.tableName]),
  ) as Deployment['tables'];
}
