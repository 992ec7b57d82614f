import { writeFileSync } from 'node:fs';
import { Dev } from '../../support/dev';
import { InspectorClient, startUi } from '../../support/inspector';
import { event, unique } from '../../support/platform';
import { fixture, range, saved, until } from '../../support/processes';
import { asGranted, awsError, expiredFor } from '../../support/refusals';

const organization = unique('org');
const own = (version) =>
  event({ id: 'sub_own', version, tenant_id: organization, data: { organization_id: organization } });
const [first, held] = [own(2), own(4)];

const READS = [
  ['pulse'],
  ['health'],
  ['health', { probe: true }],
  ['activity', { range: '1h' }],
  ['events'],
  ['events', { ids: first.event_id }],
  ['event', { id: first.event_id }],
  ['search', { id: 'unknown' }],
  ['subscription', { id: 'sub_own' }],
  ['customer', { id: organization }],
];

let dev;
let page;

beforeAll(async () => {
  dev = await Dev.start({ handlers: fixture('handlers.ts'), organizationIds: 'any' });
  page = new InspectorClient(dev.inspectorUrl);
  await dev.deliver(first, held);
  await Promise.all([dev.reached('processed', first), dev.reached('held', held), dev.backfilled()]);
});

const reaches = (id, state) => until(async () => (await page.read('event', { id }))[0]?.state === state);

describe('the guards', () => {
  test.each([
    ['no token', { token: '' }, 401, 'token'],
    ['another token', { token: 'x'.repeat(43) }, 401, 'token'],
    ['another origin', { headers: { origin: 'http://127.0.0.1:1' } }, 403, 'denied'],
    ['an opaque origin', { headers: { origin: 'null' } }, 403, 'denied'],
    ['another host', { headers: { host: 'example.com' } }, 403, 'denied'],
  ])('give a request with %s nothing', async (_, options, status, kind) => {
    for (const [method, path] of [
      ['GET', '/api/events'],
      ['POST', '/api/plan'],
      ['OPTIONS', '/api/plan'],
    ]) {
      const answer = await page.request(path, { method, ...options });
      expect([answer.status, answer.body]).toEqual([status, { kind, message: expect.any(String) }]);
      expect(answer.headers['access-control-allow-origin']).toBeUndefined();
    }
  });

  test('keep the page itself from another host', async () => {
    expect((await page.request('/', { headers: { host: 'example.com' } })).status).toBe(403);
  });

  test.each(['/', '/page.js', '/api/pulse', '/api/nothing'])("set the browser's rules on %s", async (path) => {
    expect((await page.request(path)).headers).toMatchObject({
      'content-security-policy': expect.stringMatching(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      ),
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
  });

  test('let any view have its own URL', async () => {
    const { status, body } = await page.request('/customers/org%2F1.js', { token: '' });
    expect([status, body]).toEqual([200, expect.stringContaining('<div id="app">')]);
  });

  test.each([
    ['events', { state: 'lost' }, /^state/],
    ['events', { since: 'yesterday' }, /^since/],
    ['events', { after: 'page 2' }, /^after/],
    ['events', { colour: 'red' }, /colour/],
    ['event', {}, /^id/],
    ['event', { id: 'x'.repeat(3000) }, /^id/],
    ['activity', { range: '1y' }, /^range/],
  ])('name what is wrong in a query of %s', async (name, query, message) => {
    expect(await page.read(name, query)).toEqual({ kind: 'bad request', message: expect.stringMatching(message) });
  });

  test.each([
    ['text/plain', '{"action":"resume"}', /application\/json/],
    ['application/json', '{', /not JSON/],
    ['application/json', '{"action":"erase"}', /^action/],
    ['application/json', '{"action":"replay","ids":[]}', /Name the events/],
    ['application/json', '{"action":"replay","ids":[],"filter":{"typo":1,"since":0}}', /typo/],
  ])('refuse a body of %s, %s', async (type, body, message) => {
    const answer = await page.request('/api/plan', { method: 'POST', headers: { 'content-type': type }, body });
    expect(answer.body).toEqual({ kind: 'bad request', message: expect.stringMatching(message) });
  });

  test('refuse a large body by its length alone', async () => {
    const headers = { 'content-type': 'application/json', 'content-length': 2 ** 21 };
    expect((await page.request('/api/send', { method: 'POST', headers })).body.message).toMatch(/over 1 MiB/);
  });
});

describe('the reads', () => {
  test('say which receiver this is', async () => {
    const target = `--local ${dev.data}`;
    expect((await page.read('pulse')).session).toMatchObject({
      stack: 'test',
      callbackUrl: dev.url,
      isDev: true,
      canAct: true,
      target,
    });
  });

  test('agree with the commands', async () => {
    const [listed, { event: body, ...shown }, { answer }, { checks }] = await Promise.all([
      dev.json('events', 'list', '--organization', organization),
      dev.json('events', 'show', first.event_id),
      dev.json('customers', 'show', organization),
      dev.json('doctor').catch((error) => JSON.parse(/\{.*\}/s.exec(error.message)[0])),
    ]);
    expect(await page.read('events', { organization })).toEqual({ events: listed.toReversed() });
    expect(await page.read('event', { id: first.event_id })).toEqual([
      { ...shown, body: JSON.stringify(body, null, 2) },
    ]);
    expect((await page.read('customer', { id: organization })).answer).toEqual(answer);
    const names = (all) => all.map(({ name }) => name).sort();
    expect(names((await page.read('health', { probe: true })).checks)).toEqual(names(checks));
  });

  test('show a gap, and find and count its events', async () => {
    const { organizationId, steps } = await page.read('subscription', { id: 'sub_own' });
    expect([organizationId, ...steps.map(({ kind }) => kind)]).toEqual([organization, 'event', 'gap', 'event']);
    expect(await page.read('search', { id: organization })).toEqual({
      matches: [{ kind: 'customer', id: organization }],
    });
    expect((await page.read('activity', { range: '24h' })).buckets.some(({ counts }) => counts.held)).toBe(true);
    const ids = `${first.event_id},${held.event_id}`;
    expect((await page.read('events', { ids, state: 'held' })).events).toMatchObject([{ eventId: held.event_id }]);
  });

  test('page through events', async () => {
    const many = { organization: unique('org') };
    const fields = { tenant_id: many.organization, data: { organization_id: many.organization } };
    await Promise.all(range(0, 52).map(() => dev.deliver(event(fields))));
    const { events, next } = await page.read('events', many);
    const rest = await page.read('events', { ...many, after: next });
    expect([events.length, rest.events.length, rest.next]).toEqual([50, 2, undefined]);
  });

  test.each(['event', 'subscription', 'job'])('say that there is no such %s', async (name) => {
    expect((await page.read(name, { id: 'unknown' })).kind).toBe('not found');
  });
});

describe('an action', () => {
  test.each([
    [{ action: 'replay', ids: [first.event_id] }, ['events', 'replay', first.event_id]],
    [{ action: 'release', ids: [], filter: { organization } }, ['events', 'release', '--organization', organization]],
    [{ action: 'skip', ids: [first.event_id] }, ['events', 'skip', first.event_id]],
    [{ action: 'readmit', ids: [], filter: { organization } }, ['events', 'readmit', '--organization', organization]],
    [{ action: 'resync', ids: ['sub_own'] }, ['subscriptions', 'resync', 'sub_own']],
    [{ action: 'resume' }, ['resume']],
  ])("has the command's own plan: %j", async (request, command) => {
    const [{ lines, refusals }, { stdout }] = await Promise.all([
      page.write('plan', request),
      dev.cli([...command, '--dry-run']),
    ]);
    expect([...lines, ...refusals]).toEqual(stdout.trimEnd().split('\n'));
  });

  test('runs once', async () => {
    const id = unique('sub');
    const early = event({ id, version: 4 });
    await dev.deliver(event({ id }), early);
    await dev.reached('held', early);
    const plan = await page.write('plan', { action: 'release', ids: [early.event_id] });
    const result = { ok: true, isWaiting: false, lines: ['Queued 1 event.', '1 event processed.'] };
    expect(await page.run(plan)).toEqual(result);
    await dev.reached('processed', early);
    expect(await page.write('run', { planId: plan.planId })).toEqual({ id: plan.planId, result });
  });

  test('pauses and resumes', async () => {
    expect((await page.run(await page.write('plan', { action: 'pause' }))).lines).toEqual([
      expect.stringMatching(/^Paused/),
    ]);
    expect((await page.read('pulse')).pause).toBeDefined();
    await page.run(await page.write('plan', { action: 'resume' }));
    expect((await page.read('pulse')).pause).toBeUndefined();
  });
});

describe('under dev', () => {
  test('each sample is taken', async () => {
    const { events } = await page.read('samples');
    const statuses = [];
    for (const { event } of events) statuses.push((await page.write('send', { event })).status);
    expect(statuses).toEqual([204, 204, 204, 204]);
  });

  test('a typed number keeps every digit', async () => {
    const typed = JSON.stringify(event({ data: { seats: 'RAW' } })).replace('"RAW"', '9007199254740993');
    const { eventId } = await page.write('send', { event: typed });
    expect((await page.read('event', { id: eventId }))[0].body).toContain('"seats": 9007199254740993');
  });

  test.each([
    ['{', /not JSON/],
    ['[]', /object/],
    ['{}', /event_id/],
  ])('%s is not sent', async (event, message) => {
    expect(await page.write('send', { event })).toEqual({
      kind: 'bad request',
      message: expect.stringMatching(message),
    });
  });

  test.each([
    ['life', [1, 2, 3, 4], 'processed'],
    ['duplicate', [1], 'processed'],
    ['out-of-order', [1, 2, 3], 'processed'],
    ['gap', [1], 'held'],
  ])('the story %s gives onChange the versions %j', async (name, versions, state) => {
    const { subscriptionId, deliveries } = await page.play(name);
    await reaches(deliveries.toSorted((a, b) => a.version - b.version).at(-1).eventId, state);
    await reaches(deliveries[0].eventId, 'processed');
    expect(dev.versionsChanged(subscriptionId)).toEqual(versions);
  });

  test.each([{ scene: 2 }, { tag: 'a,b' }, { startedAt: 9e15 }])('a story is not played from %j', async (wrong) => {
    const from = { tag: '0123abcd', startedAt: 0, scene: 1, ...wrong };
    expect((await page.write('story', { name: 'gap', from })).kind).toBe('bad request');
  });

  test('a forgery is stored nowhere, and shows among the refusals', async () => {
    const [, forged] = (await page.play('forgery')).deliveries;
    expect(forged).toMatchObject({ status: 401, code: 'invalid_signature' });
    const refusal = await until(async () => (await page.read('refusals'))[0]);
    expect(refusal).toMatchObject({
      status: 401,
      code: 'invalid_signature',
      reason: expect.stringMatching(/Signature/),
    });
    expect((await page.read('event', { id: forged.eventId })).kind).toBe('not found');
  });
});

describe('gvhook ui', () => {
  async function readAll(ui) {
    for (const [name, query] of READS) expect([name, (await ui.read(name, query)).message]).toEqual([name, undefined]);
  }

  test('reads and acts within grantOperate, and cannot send', async () => {
    const denied = [];
    await dev.aws.during(asGranted(dev, 'Operator', denied), async () => {
      const ui = await startUi(dev, 'Operator');
      await readAll(ui);
      expect((await ui.read('pulse')).session).toMatchObject({ canAct: true, isDev: false, target: '--stack test' });
      expect((await ui.run(await ui.write('plan', { action: 'replay', ids: [first.event_id] }))).ok).toBe(true);
      const answers = [
        ui.read('samples'),
        ui.read('refusals'),
        ui.write('send', { event: '{}' }),
        ui.write('story', { name: 'gap' }),
      ];
      expect((await Promise.all(answers)).map(({ kind }) => kind)).toEqual(Array(4).fill('not found'));
      expect(ui.token).not.toBe(page.token);
    });
    expect(denied).toEqual([]);
  });

  test('with only grantReadEvents, finds that out by one read, and shows all that it may', async () => {
    const denied = [];
    await dev.aws.during(asGranted(dev, 'Reader', denied), async () => {
      const ui = await startUi(dev, 'Reader');
      await readAll(ui);
      expect((await ui.read('pulse')).session.canAct).toBe(false);
      expect((await ui.read('health')).checks).toContainEqual(
        expect.objectContaining({ name: 'waiting', level: 'warn' }),
      );
      expect(await ui.write('plan', { action: 'pause' })).toEqual({
        kind: 'denied',
        message: expect.stringMatching(/grantOperate/),
      });
    });
    expect(denied).toEqual([expect.stringMatching(/^dynamodb:GetItem on .*Nonces/)]);
  });

  test('with --read-only, refuses to act and makes only reading calls', async () => {
    const ui = await startUi(dev, 'Careful', { args: ['--read-only'] });
    await readAll(ui);
    expect((await ui.read('pulse')).session.canAct).toBe(false);
    for (const answer of [await ui.write('plan', { action: 'pause' }), await ui.write('run', { planId: 'any' })])
      expect(answer).toEqual({ kind: 'denied', message: expect.stringMatching(/--read-only/) });
    const actions = dev.aws.calls.filter(({ caller }) => caller === 'Careful').map(({ action }) => action);
    expect(actions.filter((action) => !/:(Get|BatchGet|Query|Scan|Describe|List)/.test(action))).toEqual([]);
  });

  test('says to sign in when credentials expire, and then works without a restart', async () => {
    const profile = (key) => `[ops]\naws_access_key_id=${key}\naws_secret_access_key=MARKED\n`;
    const file = saved('credentials', profile('Old'));
    const ui = await startUi(dev, 'Unused', { args: ['--profile', 'ops'], env: { AWS_SHARED_CREDENTIALS_FILE: file } });
    await dev.aws.during(expiredFor('Old', 'MARKED'), async () => {
      const signIn = { kind: 'credentials', message: expect.stringMatching(/Sign in again/) };
      expect([await ui.read('health'), await ui.read('events')]).toEqual([signIn, signIn]);
      writeFileSync(file, '');
      expect(await ui.read('events')).toEqual(signIn);
      writeFileSync(file, profile('New'));
      await readAll(ui);
    });
    expect(ui.answers.join()).not.toContain('MARKED');
  });

  test("passes on no secret, and no secret's name from an error of AWS", async () => {
    const ui = await startUi(dev, 'Curious');
    const error = awsError(
      'InvalidRequestException',
      'arn:aws:secretsmanager:us-east-1:1:secret:MARKED is being deleted',
    );
    await dev.aws.during(
      ({ caller, action }) => caller === 'Curious' && action.startsWith('secrets') && error,
      () => ui.read('health'),
    );
    await dev.aws.during(
      ({ caller }) => caller === 'Curious' && error,
      () => ui.read('events'),
    );
    expect(ui.answers).toEqual(Array(2).fill(expect.stringContaining('(hidden) is being deleted')));
    expect(
      [...ui.answers, ...page.answers.filter((text) => text.startsWith('{') || text.startsWith('['))].join(),
    ).not.toMatch(/MARKED|demo-[a-z-]+-only|:secretsmanager:/);
  });

  test('says so if its port is taken', async () => {
    const { code, stderr } = await dev.cli(['ui', '--port', new URL(page.origin).port]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/cannot be used for the inspector.*--port/)]);
  });
});

test('the samples and stories fit a receiver with issued schemas, encryption and a narrow scope', async () => {
  await dev.redeploy({
    schemas: fixture('schemas'),
    encrypted: true,
    productCodes: ['other'],
    organizationIds: ['org_only'],
  });
  const strict = new InspectorClient(dev.inspectorUrl);
  const { organizationId, deliveries } = await strict.play('life');
  for (const { event } of (await strict.read('samples')).events) deliveries.push(await strict.write('send', { event }));
  expect([organizationId, ...deliveries.map(({ status, code }) => code ?? status)]).toEqual([
    'org_only',
    ...Array(8).fill(204),
  ]);
});
