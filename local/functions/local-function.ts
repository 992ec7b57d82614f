import { setTimeout as sleep } from 'node:timers/promises';
import type { InvocationResult } from './function-host';
import { type FunctionConfig, Instance } from './instance';
import { TaskFolder } from './task-folder';

/** Instances of one function at once: what a default processor has for its two queues. Further invocations wait. */
const MAX_INSTANCES = 6;

/** How long a debugger gets to attach to the next instance, and then to set its breakpoints. */
const REATTACH_WITHIN = 5000;
const BREAKPOINTS_TAKE = 500;

/** Resolves once the function's code is what the user last saved, or with the reason why that cannot run. */
type UntilCurrent = () => Promise<string | undefined>;

/** A Lambda function, as a few processes. */
export class LocalFunction {
  private readonly instances = new Set<Instance>();
  private readonly folders = new Map<FunctionConfig, TaskFolder>();
  private readonly idle: Instance[] = [];
  private readonly waiting: (() => void)[] = [];
  private running = 0;
  private stopped = false;
  /** The last instance ended with a debugger attached. */
  private expectsDebugger = false;

  constructor(
    public config: FunctionConfig,
    private readonly onLine: (line: string) => void,
    readonly untilCurrent: UntilCurrent,
  ) {
    if (config.inspectPort) this.warmUp();
  }

  get maxInstances(): number {
    return this.config.inspectPort ? 1 : MAX_INSTANCES;
  }

  /** Running invocations finish on the old code. The new code is loaded at once, which shows whether it can be. */
  update(config: FunctionConfig): void {
    if (JSON.stringify(config) === JSON.stringify(this.config)) return;
    this.config = config;
    for (const instance of this.idle.splice(0)) instance.stop();
    this.warmUp();
  }

  invoke(event: unknown): Promise<InvocationResult> {
    return this.inTurn(async () => {
      for (;;) {
        const problem = await this.untilCurrent();
        if (problem) return { error: problem, notRun: true };
        const instance = await this.take();
        if (this.expectsDebugger) {
          // The user may save again meanwhile.
          await this.untilReattached(instance);
          this.release(instance);
          continue;
        }
        const result = instance.isAlive && instance.config === this.config && (await instance.invoke(event));
        if (result && 'failedToLoad' in result) instance.stop();
        this.release(instance);
        if (!instance.isAlive && this.config.inspectPort) this.warmUp();
        if (result) return result;
        if (instance.config === this.config) return { error: 'The process exited before its invocation.' };
      }
    });
  }

  stop(): void {
    this.stopped = true;
    for (const instance of this.instances) instance.stop();
  }

  private warmUp(): void {
    if (!this.stopped) void this.inTurn(async () => this.release(await this.take()));
  }

  private async inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.running < this.maxInstances) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }

  private async take(): Promise<Instance> {
    for (let instance = this.idle.pop(); instance; instance = this.idle.pop()) if (instance.isAlive) return instance;
    // The last instance must have given up the port.
    if (this.config.inspectPort) await Promise.all([...this.instances].map(({ exited }) => exited));
    const instance = new Instance(this.config, this.taskFolder().env, this.onLine);
    this.instances.add(instance);
    void instance.exited.then(() => {
      this.instances.delete(instance);
      this.expectsDebugger ||= instance.attachedAt !== undefined;
    });
    if (this.stopped) instance.stop();
    return instance;
  }

  /** Made for the first instance of each version of the code. Those of earlier versions go once nothing runs in them. */
  private taskFolder(): TaskFolder {
    const inUse = new Set([this.config, ...[...this.instances].map(({ config }) => config)]);
    for (const [config, folder] of this.folders) {
      if (inUse.has(config)) continue;
      this.folders.delete(config);
      folder.remove();
    }
    const folder = this.folders.get(this.config) ?? new TaskFolder(this.config.env, this.config.surroundings);
    this.folders.set(this.config, folder);
    return folder;
  }

  private release(instance: Instance): void {
    if (instance.isAlive && instance.config === this.config) this.idle.push(instance);
    else instance.stop();
  }

  /** Otherwise an event that is retried after a reload would run before the breakpoints are back. */
  private async untilReattached(instance: Instance): Promise<void> {
    const giveUpAt = Date.now() + REATTACH_WITHIN;
    const readyAt = (): number =>
      instance.attachedAt === undefined ? giveUpAt : instance.attachedAt + BREAKPOINTS_TAKE;
    while (instance.isAlive && Date.now() < readyAt()) await sleep(50);
    this.expectsDebugger = false;
  }
}
