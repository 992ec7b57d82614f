import type { Progress } from '../../core/operations/operator';
import { isInteractive } from './terminal';

const QUIET_FOR = 300;

export const noProgress: Progress = (_label, _total, work) => work(() => {});

/** At a terminal, long work shows a bar, or a count if its `total` is unknown. */
export async function withProgress<T>(
  label: string,
  total: number | undefined,
  work: (tick: () => void) => Promise<T>,
): Promise<T> {
  if (!isInteractive()) return work(() => {});
  const { progress, spinner } = await import('@clack/prompts');
  const bar = total === undefined ? undefined : progress({ max: total, output: process.stderr });
  const display = bar ?? spinner({ output: process.stderr });
  let done = 0;
  let shown: number | undefined;
  const timer = setInterval(() => {
    if (shown === undefined) display.start(label);
    if (bar) bar.advance(done - (shown ?? 0), `${label}: ${done} of ${total}`);
    else display.message(`${label}: ${done}`);
    shown = done;
  }, QUIET_FOR);
  // The display takes Ctrl-C and exits with 0.
  const interrupted = (): void => {
    process.exitCode = 130;
  };
  process.once('exit', interrupted);
  try {
    return await work(() => done++);
  } finally {
    clearInterval(timer);
    process.off('exit', interrupted);
    if (shown !== undefined) display.clear();
  }
}
