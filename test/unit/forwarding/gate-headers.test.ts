import { inspect } from 'node:util';
import { AwsCallError } from '../../../core/errors';
import { printedKey } from '../../../core/forwarding/signature';
import { reply, verifies } from '../../support/backend';
import { MINUTE, v } from '../../support/memory-stack';
import { forwarding } from './forwarding-stack';

const TOKEN = 'Zq7/Kx+9w&Jv"Qp4Xr8Lm2Tn6Yb0==';
const holding = (headers) => JSON.stringify(headers);

async function behindGate(text, options = {}) {
  const gate = {
    text,
    read: jest.fn(async () => (gate.text instanceof Error ? Promise.reject(gate.text) : gate.text)),
  };
  const parts = await forwarding({ ...options, gate });
  const thrown = [];
  parts.stack.processor.onUserError = (error) => thrown.push(inspect(error, { depth: 5 }));
  return { ...parts, gate, thrown };
}

const reasonOf = (stack, id) => stack.row(id).error ?? stack.row(id).retry.error;

test('the headers go with events and with questions about gaps, and are read once', async () => {
  const options = { reconciles: true, settings: { gapWindow: MINUTE } };
  const { stack, backend, gate } = await behindGate(holding({ 'X-Gate': TOKEN }), options);
  await stack.deliver(v(2), v(4));
  await stack.pass(MINUTE);
  expect(backend.requests.slice(0, 2).map(({ path, headers }) => [path, headers['x-gate']])).toEqual([
    ['/events', TOKEN],
    ['/reconcile', TOKEN],
  ]);
  expect(gate.read).toHaveBeenCalledTimes(1);
});

test.each([
  ['a byte-order mark and a line end', '\uFEFF{"X-Gate":"a b"}\r\n'],
  ['spaces around the name and the value', '{ " X-Gate ": "  a b\u00A0" }'],
  ['an escaped line end after the value', '{"X-Gate":"\uFEFFa b\\r\\n"}'],
  ['a bare line end after the value', '{\r\n\t"X-Gate": "\ta b\r\n"\r\n}'],
])('a secret with %s works', async (_, text) => {
  const { stack, backend } = await behindGate(text);
  await stack.deliver(v(2));
  expect(backend.requests[0].headers['x-gate']).toBe('a b');
});

test('no header that we send, and none that frames a request, can be set', async () => {
  const plain = await behindGate('{}');
  await plain.stack.deliver(v(2));
  const ours = Object.keys(plain.backend.requests[0].headers);
  const names = [...ours, 'transfer-encoding', 'content-encoding', 'expect', 'upgrade'];
  const { stack, backend, secret } = await behindGate(
    holding(Object.fromEntries(names.map((name) => [name.toUpperCase(), 'theirs']))),
  );
  await stack.deliver(v(2));
  const [request] = backend.requests;
  expect(Object.keys(request.headers)).toEqual(ours);
  expect(Object.values(request.headers).join()).not.toContain('theirs');
  expect(verifies(printedKey(secret.value), request)).toBe(true);
});

test('a new value is sent after five minutes', async () => {
  const { stack, backend, gate } = await behindGate(holding({ 'X-Gate': 'old' }));
  await stack.deliver(v(2));
  gate.text = holding({ 'X-Gate': 'new' });
  stack.time += 5 * MINUTE;
  await stack.deliver(v(3));
  expect(backend.requests.map(({ headers }) => headers['x-gate'])).toEqual(['old', 'new']);
});

test.each([
  ['a 403', reply(403)],
  ['a sign-in page', reply(200, '<html>Sign in</html>')],
  ['a closed connection', (_, response) => response.destroy()],
])('a new value is sent on the retry after %s', async (_, refuse) => {
  const { stack, backend, gate } = await behindGate(holding({ 'X-Gate': 'old' }));
  await stack.deliver(v(2));
  gate.text = holding({ 'X-Gate': 'new' });
  backend.answer = (request, response) =>
    (request.headers['x-gate'] === 'new' ? reply(204) : refuse)(request, response);
  await stack.deliver(v(3));
  await stack.pass(MINUTE);
  expect([stack.row('v3').state, backend.requests.length]).toEqual(['processed', 3]);
});

const refusal = (name, message) =>
  new AwsCallError('secretsmanager:GetSecretValue', Object.assign(new Error(message), { name }));

test.each([
  ['is missing', undefined, /no such secret.*Check its name/],
  ['may not be read', refusal('AccessDeniedException', 'not authorized'), /AccessDenied.*Check its name/],
  ['has a key that may not be used', refusal('AccessDeniedException', 'Access to KMS'), /KMS.*encryptionKey/],
  ['is a bare token', 'SECRET', /not a JSON object. Store the headers/],
  ['is malformed', '{"X-Gate": SECRET}', /not a JSON object/],
  ['is a list', '["SECRET"]', /not a JSON object/],
  ['has a header as its name', '{"X-Gate: SECRET": ""}', /header 1 in it has a name/],
  ['has a token as its name', '{"A": "b", "SECRET": " "}', /header 2 in it has an empty value/],
  ['has an object as a value', '{"headers": {"X-Gate": "SECRET"}}', /not text/],
  ['has a line break in a value', '{"X-Gate": "SECRET\\r\\nX-Other: SECRET"}', /line break/],
  ['has a curly quote in a value', '{"X-Gate": "“SECRET”"}', /outside ASCII/],
  ['has a header in two letter cases', '{"X-Gate": "SECRET", "x-gate": "SECRET"}', /twice/],
])('a secret that %s fails the event without being quoted, until it is put right', async (_, text, reason) => {
  const { stack, backend, gate, thrown } = await behindGate(text);
  await stack.deliver(v(2));
  expect(reasonOf(stack, 'v2')).toMatch(reason);
  expect(JSON.stringify([stack.row('v2'), thrown])).not.toContain('SECRET');
  expect(backend.requests).toEqual([]);
  gate.text = holding({ 'X-Gate': TOKEN });
  await stack.pass(MINUTE);
  expect(stack.row('v2').state).toBe('processed');
});

describe('a reply that repeats a value', () => {
  const escapedBy = (format) => TOKEN.replace(/\W/g, (mark) => format(mark.charCodeAt(0)));
  const basic = `Basic ${btoa('service:hunter2')}`;
  const secret = holding({ Authorization: `Bearer ${TOKEN}`, 'X-Basic': basic, Cookie: 'pass=Wv5t; b=c', Pin: '?!' });

  test.each([
    ['whole', `Bearer ${TOKEN}`],
    ['without its scheme', TOKEN],
    ['in part', TOKEN.slice(5, 22)],
    ['in upper case', TOKEN.toUpperCase()],
    ['as JSON', JSON.stringify(TOKEN).replaceAll('/', '\\/')],
    ['as JSON with unicode escapes', escapedBy((code) => `\\u00${code.toString(16)}`)],
    ['as HTML', escapedBy((code) => `&#${code};`)],
    ['as in a URL', encodeURIComponent(TOKEN)],
    ['as a decoded password', 'hunter2'],
    ['as one cookie', 'Wv5t'],
    ['that has no letters', '?!'],
  ])('%s is stored without it', async (_, echo) => {
    const { stack, backend } = await behindGate(secret);
    backend.answer = reply(500, `Refused ${echo} again`);
    await stack.deliver(v(2));
    expect(reasonOf(stack, 'v2')).toMatch(/500: Refused "?\[hidden\]\S* again$/);
    expect(reasonOf(stack, 'v2')).not.toMatch(/Zq7|Kx|Jv|Qp4|Yb0|hunter|Wv5t|\?!/i);
  });

  test.each([
    ['where the reason is cut', reply(500, `${'.'.repeat(495)}${TOKEN}`)],
    ['in a page', reply(200, `<html><p>${TOKEN}</p></html>`)],
    ['in a redirect', reply(302, '', { location: `/login/${encodeURIComponent(TOKEN)}` })],
    ['in place of HTTP', (_, response) => response.socket.end(`${TOKEN}\r\n\r\n`)],
  ])('%s is stored and thrown without it', async (_, answer) => {
    const { stack, backend, thrown } = await behindGate(secret);
    backend.answer = answer;
    await stack.deliver(v(2));
    expect(thrown).toHaveLength(1);
    expect(reasonOf(stack, 'v2') + thrown).not.toMatch(/Zq7|5a 71 37/);
  });

  test('in place of a summary is stored without it', async () => {
    const { stack, backend } = await behindGate(secret, { reconciles: true, settings: { gapWindow: MINUTE } });
    await stack.deliver(v(2), v(4));
    backend.answer = reply(200, `Hello ${TOKEN}`);
    await stack.pass(MINUTE);
    expect(reasonOf(stack, 'v4')).toMatch(/It said: Hello \[hidden\]=*$/);
  });
});
