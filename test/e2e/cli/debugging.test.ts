import { once } from 'node:events';
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import WebSocket from 'ws';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { fixture, gvhook, saved, scratch, until } from '../../support/processes';

const TIMEOUT = 3;
const source = (statement) => `import { createProcessor } from 'goodvision-webhooks/runtime';
export const handler = createProcessor({
  onChange: async (subscription: { id: string }) => {
    ${statement};
  },
});`;
const STATEMENT_LINE = 4;

let dev;
let port;
let handlers;
let schemas;
beforeAll(async () => {
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  port = free.address().port;
  await once(free.close(), 'close');
  handlers = saved('handlers.ts', source('console.log(subscription.id)'));
  schemas = join(scratch(), 'schemas');
  cpSync(fixture('schemas'), schemas, { recursive: true });
  dev = await Dev.start({ handlers, schemas, timeout: TIMEOUT }, { args: ['--inspect', String(port)] });
});

/** In one step, or dev may see the empty file first and reload twice. */
function save(text) {
  writeFileSync(`${handlers}.new`, text);
  renameSync(`${handlers}.new`, handlers);
}

/** Attaches as an editor does, and again if that was to an instance that a reload ends. */
const attach = (statement) => until(() => attachOnce(statement).catch(() => undefined));

/** Finds the line of the .ts file through the bundle's source map, and breaks there. */
async function attachOnce(statement) {
  const [{ webSocketDebuggerUrl }] = await (await fetch(`http://127.0.0.1:${port}/json/list`)).json();
  const socket = new WebSocket(webSocketDebuggerUrl);
  const messages = [];
  socket.on('message', (text) => messages.push(JSON.parse(text))).on('error', () => {});
  await once(socket, 'open');
  let lastId = 0;
  const next = (matches) =>
    until(() => {
      if (socket.readyState === WebSocket.CLOSED) throw new Error('The instance has ended.');
      return messages.find(matches);
    });
  const call = async (method, params) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    return (await next((message) => message.id === id)).result;
  };
  await call('Debugger.enable');
  const { params: script } = await next(({ params }) => params?.url?.endsWith('/index.mjs'));
  const { scriptSource } = await call('Debugger.getScriptSource', { scriptId: script.scriptId });
  if (!scriptSource.includes(statement)) return socket.close();
  const payload = JSON.parse(Buffer.from(script.sourceMapURL.split(',')[1], 'base64').toString());
  const map = new SourceMap(payload);
  const lineNumber = Array.from({ length: script.endLine }).findIndex((_, line) => {
    const { originalSource, originalLine } = map.findEntry(line, 8);
    const isOurs = originalSource && new URL(originalSource, payload.sourceRoot).href === pathToFileURL(handlers).href;
    return isOurs && originalLine === STATEMENT_LINE - 1;
  });
  await call('Debugger.setBreakpointByUrl', { url: script.url, lineNumber });
  const paused = async () => (await next(({ method }) => method === 'Debugger.paused')).params.callFrames[0];
  return { call, paused, socket };
}

test('a breakpoint in the .ts file stops the first event, past the time-out and with its lease live', async () => {
  const { call, paused, socket } = await attach('console.log(subscription.id)');
  const sample = event();
  await dev.deliver(sample);
  const { callFrameId } = await paused();
  const { result } = await call('Debugger.evaluateOnCallFrame', { callFrameId, expression: 'subscription.id' });
  expect(result.value).toBe(sample.resource_id);

  await sleep((TIMEOUT + 1.5) * 1000);
  const { lease } = (await dev.rows('subscriptions')).find((row) => row.lease);
  expect(Number(lease.M.until.N)).toBeGreaterThan(Date.now());
  expect(Number(lease.M.until.N)).toBeLessThanOrEqual(Date.now() + (TIMEOUT + 1) * 1000);
  await call('Debugger.resume');
  await dev.reached('processed', sample);
  expect(dev.logs.filter(({ text }) => text === sample.resource_id)).toHaveLength(1);
  socket.close();
  await once(socket, 'close');
});

test("a failure is printed with its message, cause and line, and the fix retries it on the debugger's port", async () => {
  save(source(`throw new Error('no account', { cause: new RangeError('no rows') })`));
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('retrying', sample);
  expect(dev.thrown[0]).toMatchObject({ text: 'Error: no account; caused by RangeError: no rows' });
  expect(dev.thrown[0].frames[0]).toContain(`handlers.ts:${STATEMENT_LINE}:`);
  expect(JSON.stringify(dev.logs)).not.toContain('no account');

  save(source('console.log(subscription.id)'));
  await dev.reached('processed', sample);
  await until(() => dev.logs.some(({ message }) => message === 'Retrying 1 event.'));
  const { socket } = await attach('console.log(subscription.id)');
  socket.close();
  await once(socket, 'close');
});

test('a rejection that nothing awaits is printed, and the fix runs its event', async () => {
  save(source(`Promise.reject(new Error('stray')); await new Promise(() => {})`));
  const sample = event();
  await dev.deliver(sample);
  await until(() => dev.thrown.some(({ text }) => text === 'Error: stray'));
  save(source('console.log(subscription.id)'));
  await dev.reached('processed', sample);
});

test('once the debugger has gone, the time-out holds again', async () => {
  dev.logs.length = 0;
  save(source(`await new Promise(() => 'never')`));
  const { call, paused, socket } = await attach('never');
  await dev.deliver(event());
  await paused();
  await call('Debugger.resume');
  socket.close();
  await until(() => dev.logs.some(({ text }) => text === `Timed out after ${TIMEOUT} s.`));
});

test('an error at load is printed with its line at the save, and fails no event', async () => {
  save(`${source('')}\nthrow new Error('no settings');`);
  await until(() => dev.logs.some(({ text }) => /^ +at .*handlers\.ts:7:/.test(text)));
  const sample = event();
  await dev.deliver(sample);
  await until(() => dev.logs.filter(({ text }) => text === 'Error: no settings').length > 1);
  save(source(''));
  await dev.reached('processed', sample);
  expect(dev.logs.filter(({ eventId, outcome }) => eventId === sample.event_id && outcome === 'retrying')).toEqual([]);
});

test('a second dev refuses the port that a debugger would attach to', async () => {
  await until(() => fetch(`http://127.0.0.1:${port}/json/list`).catch(() => undefined));
  const { code, stderr } = await gvhook(['dev', '--port', '0', '--data', scratch(), '--inspect', String(port)]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`Port ${port} cannot be used for a debugger`)]);
});

test('a saved schema holds for the next delivery, and a broken one gives 5xx', async () => {
  const path = join(schemas, 'oem.subscription.activated.v1.json');
  const schema = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, '{');
  expect(await dev.send(event())).toBeGreaterThanOrEqual(500);
  writeFileSync(path, JSON.stringify({ ...schema, required: ['a_new_field'] }));
  expect(await dev.send(event())).toBe(422);
});
