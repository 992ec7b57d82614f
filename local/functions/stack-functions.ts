import type { SynthesizedStack } from '../assembly/read-assembly';
import { evaluate, type Lookup, partOf, resourcesOf, type Template } from '../assembly/template';
import type { Engines } from '../aws/provision';
import { LOCAL_CREDENTIALS } from '../data-folder';
import type { LocalForwarding } from '../forwarding';
import { EventSource } from './event-source';
import { lambdaVariables } from './lambda-variables';
import { Leases } from './leases';
import { LocalFunction } from './local-function';
import { surroundingsOf } from './surroundings';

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

/** The receivers' functions, with the queues and schedules that invoke them. */
export class StackFunctions {
  /** By name and by ARN. */
  readonly byName = new Map<string, LocalFunction>();
  /** Resolves once a part may run, or with the reason why it may not. */
  untilCurrent = async (_part: string): Promise<string | undefined> => undefined;
  /** The first processor's, for a debugger. Each other function with the user's code has the next port. */
  inspectPort?: number;
  forwarding: readonly LocalForwarding[] = [];
  private readonly inspected: string[] = [];
  private readonly eventSources = new Map<string, EventSource>();
  private readonly schedules = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly endpoint: string,
    private readonly engines: Engines,
    private readonly log: (part: string, line: string) => void,
  ) {}

  deploy({ template, assets }: Pick<SynthesizedStack, 'template' | 'assets'>, lookup: Lookup, userEnv: object): void {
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
        AWS_ENDPOINT_URL: this.endpoint,
        AWS_ACCESS_KEY_ID: id,
        AWS_SECRET_ACCESS_KEY: LOCAL_CREDENTIALS.secretAccessKey,
        AWS_EC2_METADATA_DISABLED: 'true',
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
        ...lambdaVariables({
          name: lookup(id),
          handler: Handler,
          memorySize: MemorySize,
          code: assets.get(Code.S3Key),
          endpoint: this.endpoint,
        }),
        ...Environment.Variables,
        ...((part === 'processor' || part === 'callbacks') && userEnv),
        ...this.forwarding.find(({ processor }) => processor === lookup(id, 'Arn'))?.variables,
      };

      const surroundings = surroundingsOf({ template, assets }, resource, env.LAMBDA_TASK_ROOT, (line) =>
        this.log(part, line),
      );
      const config = {
        arn: lookup(id, 'Arn'),
        env,
        timeoutSeconds: Timeout,
        surroundings,
        inspectPort: this.inspectPortOf(id, template),
      };
      const running =
        this.byName.get(lookup(id)) ??
        new LocalFunction(
          config,
          (line) => this.log(part, line),
          () => this.untilCurrent(part),
        );
      if (config.inspectPort && !this.byName.has(lookup(id)))
        this.log(part, `A debugger can attach at 127.0.0.1:${config.inspectPort}.`);
      running.update(config);
      this.byName.set(lookup(id), running).set(lookup(id, 'Arn'), running);
    }
  }

  /** Returns the first run of each new schedule. */
  startTriggers(template: Template, lookup: Lookup): Promise<void>[] {
    const firstRuns: Promise<void>[] = [];
    for (const [id, resource] of resourcesOf(template, 'AWS::Lambda::EventSourceMapping', 'AWS::Scheduler::Schedule')) {
      const { FunctionName, EventSourceArn, ScalingConfig, Target } = evaluate<TriggerProperties>(
        resource.Properties,
        lookup,
      );
      const target = this.byName.get(FunctionName ?? Target.Arn);
      void this.eventSources.get(id)?.redeliverFailed();
      if (!target || this.eventSources.has(id) || this.schedules.has(id)) continue;
      if (Target) {
        const run = oneAtATime(target);
        this.schedules.set(id, setInterval(run, SCHEDULE_INTERVAL));
        firstRuns.push(run());
        continue;
      }
      const [queue] =
        resourcesOf(template, 'AWS::SQS::Queue').find(([each]) => lookup(each, 'Arn') === EventSourceArn) ?? [];
      const concurrency = Math.min(ScalingConfig?.MaximumConcurrency ?? Infinity, target.maxInstances);
      const leases = new Leases(this.engines.dynamodb, target);
      if (queue)
        this.eventSources.set(
          id,
          new EventSource(this.engines.sqs, { url: lookup(queue), arn: EventSourceArn }, target, concurrency, leases),
        );
    }
    return firstRuns;
  }

  onMessageSent(): void {
    for (const source of this.eventSources.values()) source.poke();
  }

  stop(): void {
    for (const timer of this.schedules.values()) clearInterval(timer);
    for (const each of [...this.eventSources.values(), ...this.byName.values()]) each.stop();
  }

  /** A function keeps its port whatever a later synth adds. */
  private inspectPortOf(id: string, template: Template): number | undefined {
    if (this.inspectPort === undefined) return undefined;
    for (const part of ['processor', 'callbacks']) {
      for (const [each, resource] of resourcesOf(template, 'AWS::Lambda::Function'))
        if (partOf(resource)?.part === part && !this.inspected.includes(each)) this.inspected.push(each);
    }
    return this.inspected.includes(id) ? this.inspectPort + this.inspected.indexOf(id) : undefined;
  }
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
