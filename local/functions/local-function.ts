import { type ChildProcess, fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Invocation, InvocationResult } from './function-host';
import { type Surroundings, TaskFolder } from './task-folder';

/** Instances of one function at once. Further invocations wait their turn. */
export const MAX_INSTANCES = 4;

export interface FunctionConfig {
  /** With Lambda's own variables, which tell the host what to load. */
  readonly env: Record<string, string | undefined>;
  readonly timeoutSeconds: number;
  readonly surroundings: Surroundings;
}

/** A Lambda function: processes that each take one invocation at a time, and are killed at the time-out. */
export class LocalFunction {
  private readonly instances = new Map<ChildProcess, FunctionConfig>();
  private readonly folders = new Map<FunctionConfig, TaskFolder>();
  private idle: ChildProcess[] = [];
  private readonly waiting: (() => void)[] = [];
  private running = 0;
  private stopped = false;

  constructor(
    private config: FunctionConfig,
    private readonly onLine: (line: string) => void,
  ) {}

  /** Running invocations finish on the old code. */
  update(config: FunctionConfig): void {
    if (JSON.stringify(config) === JSON.stringify(this.config)) return;
    this.config = config;
    for (const instance of this.idle.splice(0)) instance.kill('SIGKILL');
  }

  async invoke(event: unknown): Promise<InvocationResult> {
    if (this.running < MAX_INSTANCES) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    const instance = this.idle.pop() ?? this.spawn();
    const result = await this.invokeOn(instance, event);
    const isUsable = instance.connected && !('failedToLoad' in result);
    if (isUsable && this.instances.get(instance) === this.config) this.idle.push(instance);
    else instance.kill('SIGKILL');
    const next = this.waiting.shift();
    if (next) next();
    else this.running--;
    return result;
  }

  stop(): void {
    this.stopped = true;
    for (const instance of this.instances.keys()) instance.kill('SIGKILL');
  }

  /** Made for the first instance of each version of the code. Those of earlier versions go once nothing runs in them. */
  private taskFolder(): TaskFolder {
    const inUse = new Set([this.config, ...this.instances.values()]);
    for (const [config, folder] of this.folders) {
      if (inUse.has(config)) continue;
      this.folders.delete(config);
      folder.remove();
    }
    const folder = this.folders.get(this.config) ?? new TaskFolder(this.config.env, this.config.surroundings);
    this.folders.set(this.config, folder);
    return folder;
  }

  private spawn(): ChildProcess {
    const host = new URL('../function-host.js', import.meta.url);
    const instance = fork(host, { env: this.taskFolder().env, execArgv: [], stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    this.instances.set(instance, this.config);
    for (const input of [instance.stdout, instance.stderr] as Readable[])
      createInterface({ input }).on('line', this.onLine);
    instance.on('error', () => instance.kill('SIGKILL'));
    instance.once('exit', () => {
      this.instances.delete(instance);
      this.idle = this.idle.filter((other) => other !== instance);
    });
    return instance;
  }

  private invokeOn(instance: ChildProcess, event: unknown): Promise<InvocationResult> {
    const { timeoutSeconds } = this.config;
    return new Promise((resolve) => {
      const settle = (result: InvocationResult): void => {
        clearTimeout(timer);
        instance.off('message', settle).off('exit', died);
        resolve(result);
      };
      let error = 'The process exited during an invocation.';
      const died = (): void => {
        if (!this.stopped) this.onLine(error);
        settle({ error });
      };
      const timer = setTimeout(() => {
        error = `Timed out after ${timeoutSeconds} s.`;
        instance.kill('SIGKILL');
      }, timeoutSeconds * 1000);
      instance.once('message', settle).once('exit', died);
      instance.send({ event, deadline: Date.now() + timeoutSeconds * 1000 } satisfies Invocation);
    });
  }
}
