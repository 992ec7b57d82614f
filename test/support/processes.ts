import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const ROOT = join(__dirname, '../..');
export const gvhookIn = (root) => join(root, 'dist/cli/gvhook.mjs');
export const GVHOOK = gvhookIn(ROOT);
export const fixture = (name) => join(ROOT, 'test/fixtures', name);

const folders = [];

function removeScratch() {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** What must have stopped before its folder goes. A running dev would take the removal for a save, and rebuild. */
export const stopFirst = [];

globalThis.afterAll?.(async () => {
  await Promise.all(stopFirst.map((stop) => stop()));
  removeScratch();
});
// The benchmarks use this file too, outside jest.
if (!globalThis.afterAll) process.once('exit', removeScratch);

export function scratch() {
  folders.push(realpathSync(mkdtempSync(join(tmpdir(), 'gvhook-test-'))));
  return folders.at(-1);
}

export function saved(name, content) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

export async function run(command, args, { input = '', env = {}, cwd = ROOT } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

export const gvhook = (args, options) => run(process.execPath, [GVHOOK, ...args], options);

/** Polls until `probe` gives something truthy. The limit only keeps a broken test from hanging. */
export async function until(probe, limit = 150_000) {
  for (const deadline = Date.now() + limit; Date.now() < deadline; ) {
    const startedAt = Date.now();
    const result = await probe();
    if (result) return result;
    // A probe that runs a command would otherwise take a whole core from what it waits for.
    await sleep(Math.min(50 + 2 * (Date.now() - startedAt), 1000));
  }
  throw new Error(`Still not true after ${limit} ms: ${probe}`);
}

export async function inParallel(items, width, work) {
  const queue = items.entries();
  const results = [];
  const worker = async () => {
    for (const [at, item] of queue) results[at] = await work(item, at);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results;
}

export const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);
