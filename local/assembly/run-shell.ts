import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { onExit } from 'signal-exit';

interface Ended {
  readonly code: number | null;
  readonly output: string;
  readonly errors: string;
}

/** A shell passes no signal on, so its processes are ended as a group. On Windows, Node's children end with it. */
const IN_OWN_GROUP = process.platform !== 'win32';

/** If we end first, so does all that the command started. It would go on writing where the next run reads. */
export async function runShell(command: string, env: NodeJS.ProcessEnv): Promise<Ended> {
  const child = spawn(command, { shell: true, env, detached: IN_OWN_GROUP, stdio: ['ignore', 'pipe', 'pipe'] });
  const forget = onExit(() => {
    if (IN_OWN_GROUP && child.pid) killGroup(child.pid);
  });
  try {
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, output, errors };
  } finally {
    forget();
  }
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    // It has just ended by itself.
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
