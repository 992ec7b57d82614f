import { type CfnResource, Duration, Stack } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, type CfnFunction, type Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { CfnSchedule } from 'aws-cdk-lib/aws-scheduler';
import type { Construct } from 'constructs';
import { ENV, type EnvName, type FunctionName, RECEIVER_TIMEOUT } from '../../core/settings';
import {
  bundledLists,
  DEFAULT_MAX_CONCURRENCY,
  DEFAULT_PROCESSOR_TIMEOUT,
  forwardSettings,
  type Lists,
  networkOf,
  processorSettings,
  queueSettings,
  receiverSettings,
} from '../config/settings';
import { createLogGroup } from '../monitoring/logs';
import type { UserFunctionProps, WebhookReceiverProps } from '../props';
import type { Resources } from '../storage/resources';
import { explainDefaultPolicy, explainToLint, explainToNag } from '../template/nag';
import { idInStack, marked } from '../template/parts';
import type { Bundles } from './bundles';
import { checkEnvironmentSize } from './environment-size';
import { createRole } from './role';
import { splitProps } from './user-code';

/** The least that Lambda allows. These instances are extra to `maxConcurrency`. */
const RETRY_CONCURRENCY = 2;

// Lambda gives CPU in proportion to memory, a whole core at 1,769 MB. These sizes are for the CPU alone.
const SIZE: Record<FunctionName, UserFunctionProps> = {
  // A sender waits on it, and the SDK loads inside the first delivery, after the init phase and its whole core.
  receiver: { memorySize: 1769, timeout: Duration.millis(RECEIVER_TIMEOUT) },
  processor: { memorySize: 512, timeout: DEFAULT_PROCESSOR_TIMEOUT },
  // Under a minute, so that two sweeps never overlap.
  sweeper: { memorySize: 512, timeout: Duration.seconds(50) },
  callbacks: { memorySize: 1024, timeout: Duration.seconds(5) },
};

export interface Functions {
  readonly receiver: LambdaFunction;
  readonly processor: LambdaFunction;
  readonly sweeper: LambdaFunction;
  readonly callbacks?: LambdaFunction;
}

/** The value of the metrics' one dimension. */
export function receiverName(scope: Construct): string {
  return `${Stack.of(scope).stackName}/${idInStack(scope)}`;
}

export function createFunctions(
  scope: Construct,
  props: WebhookReceiverProps,
  code: Bundles,
  resources: Resources,
): Functions {
  const { tables, queue, retries, secrets } = resources;
  const create = (
    name: FunctionName,
    bundle: Code,
    variables: Partial<Record<EnvName, string>>,
    own?: UserFunctionProps,
  ): LambdaFunction => {
    const ours = Object.entries({ name: receiverName(scope), ...variables }).filter(([, value]) => value);
    const environment = {
      ...own?.environment,
      ...Object.fromEntries(ours.map(([key, value]) => [ENV[key as EnvName], value])),
    };
    const { memorySize = SIZE[name].memorySize, timeout = SIZE[name].timeout } = own ?? {};
    return createFunction(scope, props, name, bundle, { ...own, memorySize, timeout, environment });
  };
  const bundled = bundledLists(props);
  const jsonWithout = (settings: object, lists: Lists = {}): string =>
    Stack.of(scope).toJsonString(Object.fromEntries(Object.entries(settings).filter(([name]) => !(name in lists))));
  const inbox = tables.inbox.tableName;
  const subscriptions = tables.subscriptions.tableName;
  const quarantine = tables.quarantine.tableName;

  const callbacks = code.callbacks && create('callbacks', code.callbacks, {}, props.callbackProps);
  const receiver = create('receiver', code.receiver, {
    [bundled.receiver ? 'partialSettings' : 'settings']: jsonWithout(receiverSettings(props), bundled.receiver),
    nonces: tables.nonces.tableName,
    inbox,
    subscriptions,
    quarantine,
    queue: queue.queueUrl,
    callbacks: callbacks?.functionArn,
    ...secrets,
  });
  const processor = create(
    'processor',
    code.processor,
    {
      settings: jsonWithout({ ...processorSettings(props), ...queueSettings(props) }, bundled.processor),
      inbox,
      subscriptions,
      queue: queue.queueUrl,
      retries: retries.queueUrl,
      eventBus: props.eventBus?.eventBusArn,
      forwardTo: props.forwardTo && jsonWithout(forwardSettings(scope, props.forwardTo, props)),
      forwardingSecret: resources.forwardingSecret,
    },
    props.processorProps,
  );
  processor.addEventSourceMapping('Rings', {
    eventSourceArn: queue.queueArn,
    batchSize: 1,
    maxConcurrency: props.maxConcurrency ?? DEFAULT_MAX_CONCURRENCY,
  });
  processor.addEventSourceMapping('Retries', {
    eventSourceArn: retries.queueArn,
    batchSize: 1,
    maxConcurrency: RETRY_CONCURRENCY,
  });
  const sweeper = create('sweeper', code.sweeper, {
    settings: Stack.of(scope).toJsonString({ ...processorSettings(props), productCodes: undefined }),
    inbox,
    subscriptions,
    quarantine,
    queue: queue.queueUrl,
    retries: retries.queueUrl,
  });
  // Updated last, so that a migration starts when the other two no longer write the old way.
  for (const earlier of [receiver, processor]) cfn(sweeper).addResourceDependency(cfn(earlier));
  schedule(scope, sweeper);
  return { receiver, processor, sweeper, callbacks };
}

function cfn(lambda: LambdaFunction): CfnResource {
  return lambda.node.defaultChild as CfnResource;
}

function createFunction(
  scope: Construct,
  props: WebhookReceiverProps,
  name: FunctionName,
  code: Code,
  own: UserFunctionProps,
): LambdaFunction {
  const options = { ...splitProps(own).lambda, ...networkOf(props, own) };
  const id = name.charAt(0).toUpperCase() + name.slice(1);
  const logGroup = createLogGroup(scope, `${id}Logs`, props);
  const role = createRole(scope, `${id}Role`, logGroup, { network: options.vpc, tracing: props.tracing });
  const lambda = new LambdaFunction(scope, id, {
    ...options,
    description: `GoodVision webhooks: ${name}`,
    runtime: Runtime.NODEJS_24_X,
    architecture: options.architecture ?? Architecture.ARM_64,
    handler: 'index.handler',
    code,
    role,
    logGroup,
    environmentEncryption: props.encryptionKey,
  });
  // The CDK makes every function depend on its role, which the reference to it does already.
  explainToLint(lambda, 'W3005');
  // The CDK's own prop would put a wildcard among the user's statements.
  if (props.tracing) (cfn(lambda) as CfnFunction).tracingConfig = { mode: 'Active' };
  explainToNag(
    lambda,
    ['LambdaDLQ'],
    'Only a sweep is invoked asynchronously, and the next one replaces it. Every event is in the inbox.',
  );
  explainToNag(
    lambda,
    ['LambdaConcurrency'],
    "The API's throttle, maxConcurrency and the schedule each bound a function. A reservation fails in a new account.",
  );
  explainToNag(
    lambda,
    ['L1'],
    'The bundles are tested on Node 24, so the runtime moves with a release of this package.',
  );
  const fix =
    name === 'processor' || name === 'callbacks'
      ? 'Move the largest variables to Parameter Store, or into the code.'
      : "Give productCodes and organizationIds as plain text, or use organizationIds: 'any'.";
  checkEnvironmentSize(lambda, fix);
  return marked(scope, name, lambda);
}

function schedule(scope: Construct, sweeper: LambdaFunction): void {
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  const role = new Role(scope, 'ScheduleRole', {
    assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
  });
  role.addToPolicy(new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [sweeper.functionArn] }));
  explainDefaultPolicy(role);
  // The next minute's sweep is the retry. Scheduler invokes asynchronously, so Lambda has retries of its own to turn off,
  // and would keep a throttled sweep for six hours.
  sweeper.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });
  new CfnSchedule(scope, 'Schedule', {
    scheduleExpression: 'rate(1 minute)',
    flexibleTimeWindow: { mode: 'OFF' },
    target: { arn: sweeper.functionArn, roleArn: role.roleArn, retryPolicy: { maximumRetryAttempts: 0 } },
  });
}
