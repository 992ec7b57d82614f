// Windows refuses to replace or remove what another process has open: a reader, a function that has just been killed, or
// a virus scanner that looks at each new file.
import { renameSync, rmSync } from 'node:fs';

const BUSY = ['EPERM', 'EACCES', 'EBUSY'];
const TRIES = 20;
const WAIT = 50;

export function replaceFile(from: string, to: string): void {
  for (let tries = 1; ; tries++) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (tries === TRIES || !BUSY.includes(String((error as NodeJS.ErrnoException).code))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT);
    }
  }
}

/** For a scratch folder. One that stays busy is left behind, which is no reason to fail. */
export function discardFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 3, retryDelay: WAIT });
  } catch {
    // Nothing reads it again.
  }
}
