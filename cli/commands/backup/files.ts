// The export's file on disk. It holds customers' data, so every copy of it is for its owner alone.

import { randomUUID } from 'node:crypto';
import { createReadStream, existsSync, rmSync } from 'node:fs';
import { type FileHandle, open, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';
import { replaceFile } from '../../../core/busy-files';
import { UserError } from '../../../core/errors';
import { binaryKindOf, wrongKind } from '../../../core/file-kind';
import type { Source } from '../../../core/operations/backup/file';

const OWNER_ONLY = 0o600;
const CHUNK_BYTES = 256 * 1024;
/** A row is at most 400 KB, and escaping makes a character at most six. */
const MAX_LINE = 4 * 1024 * 1024;

function failedTo(action: string): (error: NodeJS.ErrnoException) => never {
  return ({ code, message }) => {
    const problem = { ENOENT: 'there is no such file or folder', EISDIR: 'it is a folder' }[code ?? ''] ?? message;
    throw new UserError(`Cannot ${action}: ${problem}.`);
  };
}

/** The file gets its name only when it is whole and on disk. */
export async function writeWhole<T>(
  path: string,
  fill: (append: (text: string) => Promise<void>) => Promise<T>,
): Promise<T> {
  const fail = failedTo(`write ${path}`);
  const final = await realpath(path).catch(() => path);
  if ((await stat(final).catch(() => undefined))?.isFile() === false) {
    throw new UserError(`${path} is not a file. Name a file, or leave --out off for standard output.`);
  }
  const partial = `${final}.${randomUUID().slice(0, 8)}.partial`;
  // Before the file is made, or a signal in between would leave it behind.
  onExit(() => {
    if (existsSync(partial)) rmSync(partial);
  });
  const file = await open(partial, 'ax', OWNER_ONLY).catch(fail);
  try {
    const result = await fill((text) => file.appendFile(text).catch(fail));
    await file.sync().catch(fail);
    try {
      replaceFile(partial, final);
    } catch (error) {
      fail(error as Error);
    }
    return result;
  } finally {
    await file.close();
  }
}

/** Standard input and pipes can be read only once, so they are copied to a file that has no name. */
export async function withSource<T>(path: string, work: (source: Source) => Promise<T>): Promise<T> {
  const name = path === '-' ? 'Standard input' : path;
  const fail = failedTo(`read ${name}`);
  const isFile = path !== '-' && (await stat(path).catch(fail)).isFile();
  const file = await (isFile ? open(path) : copyOf(path)).catch(fail);
  try {
    return await work({ name, lines: () => linesOf(file, name) });
  } finally {
    await file.close();
  }
}

async function copyOf(path: string): Promise<FileHandle> {
  const copy = join(tmpdir(), `gvhook-${randomUUID()}`);
  const file = await open(copy, 'wx+', OWNER_ONLY);
  await rm(copy);
  await writeFile(file, path === '-' ? process.stdin : createReadStream(path));
  return file;
}

async function* linesOf(file: FileHandle, name: string): AsyncIterable<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const buffer = Buffer.alloc(CHUNK_BYTES);
  let rest = '';
  for (let position = 0, isLast = false; !isLast; ) {
    const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, position);
    position += bytesRead;
    isLast = bytesRead === 0;
    try {
      rest += decoder.decode(buffer.subarray(0, bytesRead), { stream: !isLast });
    } catch {
      const kind = position === bytesRead && binaryKindOf(buffer);
      if (kind) throw wrongKind(name, kind);
      throw new UserError(`${name} is not UTF-8, or is cut short. Give the file as "gvhook export --out" wrote it.`);
    }
    const lines = rest.split(/\r?\n/);
    rest = lines.pop() ?? '';
    yield* lines;
    if (rest.length > MAX_LINE) throw new UserError(`${name} has a line of over 4 MB, so it is not an export.`);
  }
  if (rest) yield rest;
}
