// A backend behind a gate, under `gvhook dev`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reply, TestBackend } from '../../support/backend';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { gvhook, scratch } from '../../support/processes';

const TOKEN = 'Zq7Kx9wJvQp4Xr8L';
const waiting = event();
let backend;
let dev;
let props;

const holding =
  (text) =>
  ({ input }) =>
    input.SecretId === 'cf-access' && { status: 200, body: { SecretString: text } };

beforeAll(async () => {
  backend = await TestBackend.start();
  props = { forwardTo: { url: backend.url, headersSecret: 'cf-access' } };
  dev = await Dev.start(props);
});

test('without a value, dev says how to give it, and the event and doctor say what is wrong', async () => {
  expect(JSON.stringify(dev.logs)).toMatch(
    /until forwardTo.headersSecret has a value.*--value .{1,2}secret:cf-access=/,
  );
  await dev.deliver(waiting);
  await dev.reached('retrying', waiting);
  expect((await dev.cli(['events', 'show', waiting.event_id])).stdout).toContain('there is no such secret');
  const { code, stdout } = await dev.cli(['doctor']);
  expect(stdout).toMatch(/cannot use forwardTo.headersSecret: there is no such secret.*\n +Fix: Check its name/);
  expect([code, backend.requests]).toEqual([1, []]);
});

test('with a value, the headers are sent, and doctor warns of one that is not', async () => {
  await dev.stop();
  await dev.boot(props, { args: ['--value', `secret:cf-access={"X-Gate":"${TOKEN}","Host":"other"}`] });
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  expect(backend.requests.at(-1).headers).toMatchObject({ 'x-gate': TOKEN, host: new URL(backend.url).host });
  expect((await dev.cli(['doctor'])).stdout).toMatch(/^warn +forwardTo.headersSecret cannot set host/m);
});

test('a token that is rotated in the --values file is sent without a restart', async () => {
  const file = join(scratch(), 'values.json');
  const save = (token) => writeFileSync(file, JSON.stringify({ 'secret:cf-access': { 'X-Gate': token } }));
  const sent = async () => {
    const sample = event();
    await dev.deliver(sample);
    await dev.reached('processed', sample);
    return backend.requests.at(-1).headers['x-gate'];
  };
  save('earlier');
  await dev.stop();
  await dev.boot(props, { args: ['--values', file] });
  expect(await sent()).toBe('earlier');
  backend.answer = (request, response) => reply(request.headers['x-gate'] === TOKEN ? 204 : 403)(request, response);
  save(TOKEN);
  expect(await sent()).toBe(TOKEN);
});

test('a value is in no log, row, template or output, though the backend repeats it or the secret is malformed', async () => {
  backend.answer = (request, response) => reply(403, request.headers)(request, response);
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('retrying', sample);
  expect((await dev.cli(['events', 'show', sample.event_id])).stdout).toContain('"x-gate":"[hidden]"');
  const doctor = await dev.aws.during(holding(`{"X-Gate":${TOKEN}}`), () => dev.cli(['doctor', '--show-errors']));
  expect(doctor.stdout).toContain('it is not a JSON object');
  const everything = [dev.logs, dev.thrown, dev.stderr, dev.printed, dev.template(), await dev.rows('inbox')];
  expect(JSON.stringify(everything)).not.toContain(TOKEN.slice(0, 6));
});

test('a malformed --values file is not quoted', async () => {
  const file = join(scratch(), 'values.json');
  writeFileSync(file, `{"secret:cf-access": {"X-Gate": ${TOKEN}}}`);
  const { stderr } = await gvhook(['dev', '--values', file, '--port', '0', '--data', scratch()]);
  expect(stderr).toContain('is not JSON. Look for a stray or missing comma or quote');
  expect(stderr).not.toContain(TOKEN.slice(0, 6));
});
