// Standard output and standard error, and what becomes of a command when a write to one of them fails.
import { fstatSync, writeFileSync } from 'node:fs';

export type Stream = NodeJS.WriteStream & { readonly fd: number };

/** Windows gives either. */
const CLOSED_PIPE = ['EPIPE', 'EOF'];

interface OutputPolicy {
  /** Whether a reader that has seen enough, as in `gvhook events list | head`, is no failure. */
  mayClosePipe(): boolean;
  /** Whether the command never ends by itself. Any other finishes its work, so that its exit code tells of that too. */
  runsUntilStopped(): boolean;
}

/** Makes any failed write end in a failure of the command, whichever way the process exits. */
export function guardOutput(policy: OutputPolicy): void {
  const streams = [process.stdout, process.stderr];
  let failure: NodeJS.ErrnoException | undefined;
  const note = (error: NodeJS.ErrnoException | null): void => {
    if (error && !(CLOSED_PIPE.includes(String(error.code)) && policy.mayClosePipe())) failure ??= error;
  };
  for (const stream of streams) {
    stream.on('error', (error) => {
      note(error);
      if (policy.runsUntilStopped()) process.exit();
    });
  }
  process.on('exit', (code) => {
    // `--help` exits before the error event.
    for (const stream of streams) note(stream.errored);
    if (!failure) return;
    process.exitCode = code || 1;
    process.stderr.write(`gvhook: The output could not be written (${failure.code}), so some of it is missing.\n`);
  });
}

/** Resolves to whether all of the text was written. */
export async function write(stream: Stream, text: string | Buffer): Promise<boolean> {
  if (text.length === 0) return true;
  if (!fstatSync(stream.fd).isFile()) return new Promise((resolve) => stream.write(text, (error) => resolve(!error)));
  try {
    // Node's own stream takes a short write, as on a disk that is nearly full, for a whole one.
    writeFileSync(stream.fd, text);
    return true;
  } catch (error) {
    stream.emit('error', error);
    return false;
  }
}
