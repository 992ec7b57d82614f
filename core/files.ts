import { readFileSync, readSync } from 'node:fs';
import { UserError } from './errors';
import { binaryKindOf, wrongKind } from './file-kind';

const WAIT_FOR_INPUT = 5;

/** `-` is standard input. */
export function readBytes(path: string): Buffer {
  try {
    return path === '-' ? readStandardInput() : readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const problem = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[code ?? ''] ?? message;
    throw new UserError(`Cannot read ${path}: ${problem}.`);
  }
}

/** Node makes a pipe non-blocking, so `readFileSync` would fail whenever the writer is slower than we are. */
function readStandardInput(): Buffer {
  const chunks: Buffer[] = [];
  const buffer = Buffer.alloc(65_536);
  for (;;) {
    try {
      const length = readSync(0, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // This is how a pipe ends on Windows.
      if (code === 'EOF') return Buffer.concat(chunks);
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT_FOR_INPUT);
    }
  }
}

/** Without a byte-order mark. */
export function readText(path: string): string {
  const bytes = readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    const kind = binaryKindOf(bytes);
    throw kind ? wrongKind(path, kind) : new UserError(`${path} is not UTF-8. Save it again as UTF-8.`);
  }
}

export function readJson<T>(path: string): T {
  return parseJson(path, readText(path));
}

export function parseJson<T>(path: string, text: string): T {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${path} is not JSON: ${(error as Error).message}`);
  }
}
