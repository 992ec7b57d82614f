import { type ChildProcess, fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Invocation, InvocationResult } from './function-host';
import type { Surroundings } from './task-folder';
import type { Thrown } from './thrown';

export interface FunctionConfig {
  readonly arn: string;
  /** With Lambda's own variables, which tell the host what to load. */
  readonly env: Record<string, string | undefined>;
  readonly timeoutSeconds: number;
  readonly surroundings: Surroundings;
  /** Where a debugger can attach, on loopback. The function then has one instance. */
  readonly inspectPort?: number;
}

/** As in Lambda, loading has a limit of its own, and does not count towards the time-out. */
const INIT_SECONDS = 10;

/** One process of a function. It takes one invocation at a time, and is killed at the time-out. */
export class Instance {
  readonly exited: Promise<void>;
  /** When the debugger that is attached did so. */
  attachedAt?: number;
  private readonly child: ChildProcess;
  private answer?: (result: InvocationResult) => void;
  private timer?: NodeJS.Timeout;
  private isStopped = false;
  private isLoaded = false;
  private onLoaded?: () => void;

  constructor(
    readonly config: FunctionConfig,
    env: FunctionConfig['env'],
    private readonly onLine: (line: string) => void,
  ) {
    const host = new URL('../function-host.js', import.meta.url);
    const execArgv = config.inspectPort ? [`--inspect=127.0.0.1:${config.inspectPort}`] : [];
    // A wrapper script is given the runtime's command line, and runs it.
    const wrapper = env.AWS_LAMBDA_EXEC_WRAPPER;
    const command = wrapper ? { execPath: wrapper, execArgv: [process.execPath, ...execArgv] } : { execArgv };
    const cwd = env.LAMBDA_TASK_ROOT;
    this.child = fork(host, [process.cwd()], { ...command, cwd, env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    for (const input of [this.child.stdout, this.child.stderr] as Readable[])
      createInterface({ input }).on('line', (line) => this.onOutput(line));
    this.child.on('error', (error) => {
      if (this.child.pid !== undefined) return void this.child.kill('SIGKILL');
      // A process that could not be started has no exit of its own.
      onLine(`The function could not be started: ${error.message}`);
      this.child.emit('exit');
    });
    this.child.on('message', (message: InvocationResult | Thrown | 'loaded') => {
      if (message === 'loaded') {
        this.isLoaded = true;
        this.onLoaded?.();
      } else if ('message' in message) onLine(JSON.stringify(message));
      else this.answer?.(message);
    });
    this.exited = new Promise((resolve) => this.child.once('exit', () => resolve()));
  }

  get isAlive(): boolean {
    return this.child.pid !== undefined && this.child.connected && !this.child.killed;
  }

  invoke(event: unknown): Promise<InvocationResult> {
    const { timeoutSeconds } = this.config;
    return new Promise((resolve) => {
      let error = 'The process exited during an invocation.';
      let errorType = 'Runtime.ExitError';
      const died = (): void => {
        if (!this.isStopped) this.onLine(error);
        this.answer?.({ error, errorType });
      };
      this.answer = (result) => {
        clearTimeout(this.timer);
        this.timer = undefined;
        this.child.off('exit', died);
        resolve(result);
      };
      const killAfter = (seconds: number): void => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => {
          if (this.attachedAt !== undefined) return void this.timer?.refresh();
          error = `Timed out after ${seconds} s${this.isLoaded ? '' : ', while loading'}.`;
          errorType = 'Sandbox.Timedout';
          this.child.kill('SIGKILL');
        }, seconds * 1000);
      };
      const start = (): void => {
        killAfter(timeoutSeconds);
        const deadline = Date.now() + timeoutSeconds * 1000;
        this.child.send({ event, deadline, functionArn: this.config.arn } satisfies Invocation);
      };
      this.child.once('exit', died);
      if (this.isLoaded) return start();
      killAfter(INIT_SECONDS);
      this.onLoaded = start;
    });
  }

  stop(): void {
    this.isStopped = true;
    this.child.kill('SIGKILL');
  }

  /** Node tells of a debugger only on standard error. */
  private onOutput(line: string): void {
    if (!this.config.inspectPort) this.onLine(line);
    // The process has exited, and would stay until the debugger lets go.
    else if (line === 'Waiting for the debugger to disconnect...') this.child.kill('SIGKILL');
    else if (line.startsWith('Debugger ending on ')) {
      this.attachedAt = undefined;
      this.timer?.refresh();
    } else if (!/^(Debugger listening on |For help, see: )/.test(line)) {
      if (line === 'Debugger attached.') this.attachedAt = Date.now();
      this.onLine(line);
    }
  }
}
