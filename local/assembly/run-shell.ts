import { type ChildProcess, type ChildProcessByStdio, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onExit } from 'signal-exit';

interface Ended {
  readonly code: number | null;
  readonly output: string;
  readonly errors: string;
}

/** If we end first, so does the command. It would go on writing where the next run reads. */
export async function runShell(command: string, env: NodeJS.ProcessEnv, atTerminal: boolean): Promise<Ended> {
  // A shell passes no signal on, so its processes get a group of their own, which can be ended whole. Not at a terminal:
  // there Ctrl-C reaches them all, and in another group they could not ask for a password. Windows has no groups.
  const detached = !atTerminal && process.platform !== 'win32';
  let child: ChildProcessByStdio<null, Readable, Readable> | undefined;
  // Before the command starts, or a signal in between would leave it running.
  const forget = onExit(() => child && kill(child, detached));
  try {
    child = spawn(command, { shell: true, env, detached, stdio: ['ignore', 'pipe', 'pipe'] });
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, output, errors };
  } finally {
    forget();
  }
}

function kill(child: ChildProcess, hasGroup: boolean): void {
  if (!child.pid) return;
  if (hasGroup) killGroup(child.pid);
  else if (process.platform !== 'win32') child.kill('SIGKILL');
  // `kill` would end only cmd.exe. Once that has ended, its id may be another program's.
  else if (child.exitCode === null) spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore' });
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    // It has just ended by itself.
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
