import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { httpHandler } from '../core/aws/http-handler';
import { DEPLOYMENT_KEY } from '../core/deployment-pointer';
import type { Deployment } from '../core/settings';
import type { SynthesizedStack } from './assembly/read-assembly';
import { evaluate, type Lookup, partOf, resourcesOf, type Template } from './assembly/template';
import { type AwsEndpoint, type Deployed, startAwsEndpoint } from './aws/endpoint';
import { type Engines, provision } from './aws/provision';
import { BackfillRecord } from './backfill-record';
import { type DataFolder, LOCAL_CREDENTIALS, LOCAL_REGION } from './data-folder';
import { proveDemoValues } from './demo-proofs';
import { EventSource } from './functions/event-source';
import { LocalFunction, MAX_INSTANCES } from './functions/local-function';
import type { Gateway, Route } from './gateway';
import { localNames, NOT_LOCAL } from './local-names';
import { routesOf } from './routes';

const SCHEDULE_INTERVAL = 1000;

interface FunctionProperties {
  readonly Code: { readonly S3Key: string };
  readonly Handler: string;
  readonly Timeout: number;
  readonly MemorySize: number;
  readonly Environment: { readonly Variables: Record<string, string> };
}

interface TriggerProperties {
  readonly FunctionName: string;
  readonly EventSourceArn: string;
  readonly ScalingConfig?: { readonly MaximumConcurrency: number };
  readonly Target: { readonly Arn: string };
}

/** Runs the receivers of one synthesized stack. */
export class LocalStack implements Deployed {
  /** By name and by ARN. */
  readonly functions = new Map<string, LocalFunction>();
  /** Empty until the first deploy has finished, so no command can connect before that. */
  deployments: Deployment[] = [];
  private readonly eventSources = new Map<string, EventSource>();
  private readonly schedules = new Map<string, NodeJS.Timeout>();
  private readonly backfill: BackfillRecord;
  private aws!: AwsEndpoint;
  private engines!: Engines;

  private constructor(
    private readonly folder: DataFolder,
    private readonly gateway: Gateway,
    readonly stackName: string,
    readonly log: Deployed['log'],
  ) {
    this.backfill = new BackfillRecord(folder);
  }

  static async start(
    folder: DataFolder,
    gateway: Gateway,
    stackName: string,
    log: Deployed['log'],
  ): Promise<LocalStack> {
    const stack = new LocalStack(folder, gateway, stackName, log);
    stack.aws = await startAwsEndpoint(folder, stack);
    const { url: endpoint, secrets } = stack.aws;
    const credentials = { ...LOCAL_CREDENTIALS };
    const config = {
      endpoint,
      region: LOCAL_REGION,
      credentials,
      requestHandler: httpHandler(10_000),
      cacheMiddleware: true,
    };
    stack.engines = {
      dynamodb: new DynamoDBClient(config),
      sqs: new SQSClient({ ...config, useQueueUrlAsEndpoint: false }),
      secrets,
    };
    folder.markRunning({ pid: process.pid, stackName, endpoint });
    return stack;
  }

  /** Brings the stack up, or in line with a new synth. `userEnv` goes to the functions that run the user's code. */
  async deploy(stack: SynthesizedStack, userEnv: object): Promise<Deployment[]> {
    const lookup = localNames(stack, this.aws.url);
    await provision(this.engines, stack.template, lookup);
    await this.backfill.restartWhereNeeded(this.engines.dynamodb, deploymentsOf(stack.template, lookup));
    for (const deployment of deploymentsOf(stack.template, lookup)) await proveDemoValues(this.engines, deployment);
    this.deployFunctions(stack, lookup, userEnv);
    const firstSweeps = this.startTriggers(stack.template, lookup);
    this.deployRoutes(stack.template, lookup);
    // So that `doctor` finds the stack ready as soon as it is said to be listening.
    await Promise.all(firstSweeps);
    return this.deployments;
  }

  onMessageSent(): void {
    for (const source of this.eventSources.values()) source.poke();
  }

  async stop(): Promise<void> {
    for (const timer of this.schedules.values()) clearInterval(timer);
    for (const each of [...this.eventSources.values(), ...this.functions.values()]) each.stop();
    await this.aws.close();
    this.folder.markStopped();
  }

  private deployFunctions({ template, assets }: SynthesizedStack, lookup: Lookup, userEnv: object): void {
    for (const [id, resource] of resourcesOf(template, 'AWS::Lambda::Function')) {
      const part = partOf(resource)?.part;
      if (!part) continue;
      const { Code, Handler, Timeout, MemorySize, Environment } = evaluate<FunctionProperties>(
        resource.Properties,
        lookup,
      );
      // Nothing else of our own environment goes along, least of all real AWS credentials.
      const env: Record<string, string | undefined> = {
        PATH: process.env.PATH,
        TZ: 'UTC',
        AWS_REGION: LOCAL_REGION,
        AWS_ENDPOINT_URL: this.aws.url,
        AWS_ACCESS_KEY_ID: id,
        AWS_SECRET_ACCESS_KEY: LOCAL_CREDENTIALS.secretAccessKey,
        AWS_EC2_METADATA_DISABLED: 'true',
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
        AWS_LAMBDA_FUNCTION_NAME: lookup(id),
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(MemorySize),
        LAMBDA_TASK_ROOT: assets.get(Code.S3Key),
        _HANDLER: Handler,
        ...Environment.Variables,
        ...((part === 'processor' || part === 'callbacks') && userEnv),
      };
      const unknown = Object.keys(env).filter((name) => env[name]?.includes(NOT_LOCAL) && !name.startsWith('GVHOOK_'));
      if (unknown.length > 0)
        this.log(part, `Only a deploy can fill in ${unknown.join(', ')}. Give a value with --env-file.`);

      const config = { env, timeoutSeconds: Timeout };
      const running = this.functions.get(lookup(id)) ?? new LocalFunction(config, (line) => this.log(part, line));
      running.update(config);
      this.functions.set(lookup(id), running).set(lookup(id, 'Arn'), running);
    }
  }

  /** Returns the first run of each new schedule. */
  private startTriggers(template: Template, lookup: Lookup): Promise<void>[] {
    const firstRuns: Promise<void>[] = [];
    for (const [id, resource] of resourcesOf(template, 'AWS::Lambda::EventSourceMapping', 'AWS::Scheduler::Schedule')) {
      const { FunctionName, EventSourceArn, ScalingConfig, Target } = evaluate<TriggerProperties>(
        resource.Properties,
        lookup,
      );
      const target = this.functions.get(FunctionName ?? Target.Arn);
      this.eventSources.get(id)?.redeliverFailed();
      if (!target || this.eventSources.has(id) || this.schedules.has(id)) continue;
      if (Target) {
        const run = oneAtATime(target);
        this.schedules.set(id, setInterval(run, SCHEDULE_INTERVAL));
        firstRuns.push(run());
        continue;
      }
      const [queue] =
        resourcesOf(template, 'AWS::SQS::Queue').find(([each]) => lookup(each, 'Arn') === EventSourceArn) ?? [];
      const concurrency = Math.min(ScalingConfig?.MaximumConcurrency ?? Infinity, MAX_INSTANCES);
      if (queue) this.eventSources.set(id, new EventSource(this.engines.sqs, lookup(queue), target, concurrency));
    }
    return firstRuns;
  }

  private deployRoutes(template: Template, lookup: Lookup): void {
    const routes = new Map<string, Route>();
    const urls = new Map<string, string>();
    for (const { path, functionId, ...route } of routesOf(template)) {
      // Receivers on separate APIs may have the same path, and here they share a port.
      const localPath = routes.has(path) ? `/${functionId}${path}` : path;
      routes.set(localPath, { ...route, target: this.functions.get(lookup(functionId)) as LocalFunction });
      urls.set(lookup(functionId, 'Arn'), this.gateway.origin + localPath);
    }
    this.deployments = deploymentsOf(template, lookup).map((deployment) => ({
      ...deployment,
      url: urls.get(deployment.receiverFunction) as string,
    }));
    this.gateway.routes = routes;
  }
}

function deploymentsOf(template: Template, lookup: Lookup): Deployment[] {
  return resourcesOf(template)
    .flatMap(([, { Metadata }]) => Metadata?.[DEPLOYMENT_KEY] ?? [])
    .map((text) => JSON.parse(evaluate(text, lookup)));
}

function oneAtATime(target: LocalFunction): () => Promise<void> {
  let running = false;
  return async () => {
    if (running) return;
    running = true;
    await target.invoke({});
    running = false;
  };
}
