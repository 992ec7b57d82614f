import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Deployment } from '../core/settings';
import { type AwsEndpoint, type Deployed, startAwsEndpoint } from './aws/endpoint';
import { type Engines, provision } from './aws/provision';
import { type DataFolder, LOCAL_CREDENTIALS, LOCAL_REGION } from './data-folder';
import { proveDemoValues } from './demo-proofs';
import { type ForwardOptions, setUpForwarding } from './forwarding';
import type { LocalFunction } from './functions/local-function';
import { StackFunctions } from './functions/stack-functions';
import type { Gateway, Route } from './gateway';
import { type GivenValues, howToGive } from './given-values';
import { type LocalTemplate, localTemplate } from './local-template';
import type { LocalApp } from './local-values';

/** Runs the receivers of one synthesized stack. */
export class LocalStack implements Deployed {
  /** Empty until the first deploy has finished, so no command can connect before that. */
  deployments: Deployment[] = [];
  values: GivenValues = new Map();
  running!: StackFunctions;
  private aws!: AwsEndpoint;
  private engines!: Engines;

  private constructor(
    private readonly folder: DataFolder,
    private readonly gateway: Gateway,
    readonly stackName: string,
    readonly log: Deployed['log'],
  ) {}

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
      requestHandler: { requestTimeout: 10_000, throwOnRequestTimeout: true },
      cacheMiddleware: true,
    };
    stack.engines = {
      dynamodb: new DynamoDBClient(config),
      sqs: new SQSClient({ ...config, useQueueUrlAsEndpoint: false }),
      secrets,
    };
    stack.running = new StackFunctions(endpoint, stack.engines, log);
    folder.markRunning({ pid: process.pid, stackName, endpoint });
    return stack;
  }

  /** Brings the stack up, or in line with a new synth. `userEnv` goes to the functions that run the user's code. */
  async deploy(app: LocalApp, userEnv: object, options: ForwardOptions = {}): Promise<Deployment[]> {
    const local = localTemplate(app, this.aws.url);
    const { template, lookup, deployments } = local;
    this.values = app.values;
    for (const [name, lacks] of local.unfilled) {
      if (name in userEnv) continue;
      this.log('dev', `Only a deploy can fill in ${name}. ${howToGive(lacks)} Or set ${name} with --env-file.`);
    }
    const forwarding = setUpForwarding(local, options, app.values, this.aws);
    await provision(this.engines, template, lookup);
    for (const deployment of deployments) await proveDemoValues(this.engines, deployment);
    const alreadyLogged = this.running.forwarding.flatMap(({ notes }) => notes);
    for (const note of forwarding.flatMap(({ notes }) => notes))
      if (!alreadyLogged.includes(note)) this.log('forward', note);
    this.running.forwarding = forwarding;
    this.running.deploy(local, lookup, userEnv);
    const firstSweeps = this.running.startTriggers(template, lookup);
    this.deployRoutes(local);
    // So that `doctor` finds the stack ready as soon as it is said to be listening.
    await Promise.all(firstSweeps);
    return this.deployments;
  }

  get functions(): ReadonlyMap<string, LocalFunction> {
    return this.running.byName;
  }

  onMessageSent(): void {
    this.running.onMessageSent();
  }

  async stop(): Promise<void> {
    this.running.stop();
    await this.aws.close();
    this.folder.markStopped();
  }

  private deployRoutes({ routes: wanted, deployments, lookup }: LocalTemplate): void {
    const routes = new Map<string, Route>();
    const urls = new Map<string, string>();
    for (const { path, functionId, ...route } of wanted) {
      // Receivers on separate APIs may have the same path, and here they share a port.
      const localPath = routes.has(path) ? `/${functionId}${path}` : path;
      routes.set(localPath, { ...route, target: this.functions.get(lookup(functionId)) as LocalFunction });
      urls.set(lookup(functionId, 'Arn'), this.gateway.origin + localPath);
    }
    this.deployments = deployments.map((deployment) => ({
      ...deployment,
      url: urls.get(deployment.receiverFunction) as string,
      forwardingSecret: this.running.forwarding.find(({ receiver }) => receiver === deployment.id)?.secret,
    }));
    this.gateway.routes = routes;
  }
}
