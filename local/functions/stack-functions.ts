import type { SQSClient } from '@aws-sdk/client-sqs';
import type { SynthesizedStack } from '../assembly/read-assembly';
import { evaluate, type Lookup, partOf, resourcesOf, type Template } from '../assembly/template';
import { LOCAL_CREDENTIALS, LOCAL_REGION } from '../data-folder';
import { NOT_LOCAL } from '../local-names';
import { EventSource } from './event-source';
import { LocalFunction, MAX_INSTANCES } from './local-function';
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
  private readonly eventSources = new Map<string, EventSource>();
  private readonly schedules = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly endpoint: string,
    private readonly sqs: SQSClient,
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
        TZ: 'UTC',
        AWS_REGION: LOCAL_REGION,
        AWS_ENDPOINT_URL: this.endpoint,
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

      const surroundings = surroundingsOf({ template, assets }, resource, env.LAMBDA_TASK_ROOT, (line) =>
        this.log(part, line),
      );
      const config = { env, timeoutSeconds: Timeout, surroundings };
      const running = this.byName.get(lookup(id)) ?? new LocalFunction(config, (line) => this.log(part, line));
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
      if (queue) this.eventSources.set(id, new EventSource(this.sqs, lookup(queue), target, concurrency));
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
