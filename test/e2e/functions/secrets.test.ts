import { setTimeout as sleep } from 'node:timers/promises';
import { from } from '../../support/aws-proxy';
import { closeAll, Dev } from '../../support/dev';
import { challenge, DEMO, DEMO_KEY, event, signed, unique } from '../../support/platform';
import { inParallel, range, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';

const NAME = { secret: 'signing-secret', token: 'verification-token', key: 'encrypt-key' };
const isSecretRead = (call) => from('receiver', call) && call.action === 'secretsmanager:GetSecretValue';

/** The Console's credentials, and a steady sender that retries what GoodVision retries. */
function platform(dev, credentials) {
  const deliver = async (sample) => {
    for (let attempt = 0; attempt < 8; attempt++) {
      const status = await dev.send(sample, credentials).catch(() => 0);
      if (status !== 0 && status < 500) return { sample, status, attempt };
      await sleep(250 * 2 ** attempt);
    }
    return { sample, status: 'gave up' };
  };
  /** Sends throughout `change`, and fails unless every event is stored. */
  return async (change) => {
    const deliveries = [];
    // Few at a time, or a slow machine falls ever further behind.
    let unfinished = 0;
    const timer = setInterval(() => {
      if (unfinished >= 8 || deliveries.length >= 2000) return;
      unfinished++;
      deliveries.push(deliver(event({ data: { environment: 'production' } })).finally(() => unfinished--));
    }, 60);
    await sleep(300);
    await change().finally(() => clearInterval(timer));
    const results = await Promise.all(deliveries);
    const stored = new Set((await dev.rows('inbox')).map((row) => row.eventId.S));
    expect(results.filter(({ status, sample }) => status !== 204 || !stored.has(sample.event_id))).toEqual([]);
    expect(results.some(({ attempt }) => attempt > 0)).toBe(true);
  };
}

async function operate(dev, args, input) {
  expect(await dev.cli(['secrets', ...args], { input })).toMatchObject({ code: 0, stderr: '' });
}

describe('no event is lost when the Console switches before the operator stores', () => {
  const props = { environment: 'production', encrypted: true };
  const current = { ...DEMO, key: DEMO_KEY };
  const production = () => event({ data: { environment: 'production' } });
  let dev;
  afterAll(closeAll);
  let underTraffic;
  beforeAll(async () => {
    dev = await Dev.start(props);
    underTraffic = platform(dev, current);
  });

  test('an encrypted receiver answers a plaintext challenge, and refuses all but a lone encrypt under its key', async () => {
    expect((await dev.post(challenge('c'))).status).toBe(200);
    const refusals = [
      {},
      { key: 'other' },
      { plaintext: '{"encrypt":"AAAA"}' },
      { plaintext: '{"encrypt":"AAAA","more":1}' },
    ];
    const replies = await inParallel(refusals, 1, (options) => dev.post(signed(production(), options)));
    const codes = ['wrong_encryption_mode', 'decryption_failed', 'decryption_failed', 'wrong_encryption_mode'];
    expect(replies).toMatchObject(codes.map((error) => ({ status: 422, text: JSON.stringify({ error }) })));
    expect(await dev.send({ ...production(), event_id: 'evt_webhook_test_1' }, current)).toBe(422);
    expect(await dev.send(production(), { ...current, secret: 'forged' })).toBe(401);
    // Only the four that were signed and not kept are lost, and raise that alarm.
    await until(() => dev.logs.some(({ Unauthorized }) => Unauthorized));
    expect(dev.logs.filter(({ Dropped }) => Dropped).map(({ code }) => code)).toEqual(codes);
  });

  test.each(Object.keys(NAME))('the %s, whose previous value stops working at retire', async (which) => {
    const old = { ...current };
    await underTraffic(async () => {
      await operate(dev, ['begin']);
      const seen = dev.logs.length;
      current[which] = unique('rotated');
      await until(() => dev.logs.slice(seen).some(({ code }) => code === 'change_window'));
      await operate(dev, ['set', NAME[which]], current[which]);
    });
    const late = production();
    expect(await dev.send(late, old)).toBe(204);
    expect(await dev.reached('accepted', late)).toMatchObject({ previousSecret: NAME[which], PreviousSecretUsed: 1 });
    await operate(dev, ['retire']);
    const statuses = await Promise.all(range(0, 12).map(() => dev.send(production(), old)));
    expect(new Set(statuses)).toEqual(new Set([which === 'key' ? 422 : 401]));
  });

  test('with a typo and its correction', () =>
    underTraffic(async () => {
      await operate(dev, ['begin']);
      current.secret = unique('rotated');
      await operate(dev, ['set', NAME.secret], current.secret.slice(1));
      await operate(dev, ['set', NAME.secret], current.secret);
      await operate(dev, ['retire']);
    }));

  test.each([false, true])('encryption to %s, through a deploy that keeps the stored values', (encrypted) =>
    underTraffic(async () => {
      await operate(dev, ['begin']);
      current.key = encrypted ? unique('key') : undefined;
      await sleep(500);
      await dev.redeploy({ ...props, encrypted });
      if (encrypted) await operate(dev, ['set', NAME.key], current.key);
      await operate(dev, ['retire']);
    }),
  );
});

describe('a typo', () => {
  let dev;
  afterAll(closeAll);
  beforeAll(async () => {
    dev = await Dev.start();
  });
  const proved = async () => (await dev.json('secrets', 'status')).secrets.map((secret) => secret.proved);
  /** The receiver's log line for one attempt. */
  const logged = async (options, sample = event()) => {
    await dev.send(sample, options);
    return until(() => dev.logs.find(({ eventId, status }) => status && eventId === sample.event_id));
  };

  test("the demo values start proved, and only a wrong signature that looks like GoodVision's is counted", async () => {
    expect(await proved()).toEqual([true, true]);
    expect(await logged({ secret: 'other' })).toMatchObject({ status: 401, SecretMismatches: 1 });
    for (const options of [{ headers: { 'X-GV-Signature': 'sha256=ab' } }, { secret: 'other', timestamp: 1 }])
      expect(await logged(options)).not.toHaveProperty('SecretMismatches');
  });

  test('is 503 after retire and after send, is named by the commands, and the runbook puts it right', async () => {
    const [real, sample] = [{ secret: 'rotated' }, event()];
    await operate(dev, ['set', NAME.secret], 'rotatde');
    expect((await dev.cli(['secrets', 'retire'])).stdout).toMatch(/No delivery has matched the stored signing-secret/);
    expect((await dev.cli(['send'])).code).toBe(0);
    expect(await logged(real, sample)).toMatchObject({ status: 503, code: 'secret_unproved', SecretMismatches: 1 });
    expect((await dev.cli(['secrets', 'status'])).stdout).toMatch(/signing-secret +\S+ +no\b.*\n.*token +\S+ +yes/);
    const { checks } = await dev.json('doctor');
    expect(checks.find(({ name }) => name === 'proved')).toMatchObject({ level: 'warn' });

    expect((await fromRunbook(dev, 'Secret mismatch', 'secrets status')).secrets[0].proved).toBe(false);
    await operate(dev, ['set', NAME.secret], real.secret);
    expect(await dev.send(sample, real)).toBe(204);
    expect(await fromRunbook(dev, 'Secret mismatch', 'secrets retire')).toMatchObject({ unproved: [] });
    expect(await logged(real)).not.toHaveProperty('SecretMismatches');
  });

  test('a value that is stored again is proved by the next delivery', async () => {
    await operate(dev, ['set', NAME.secret], 'rotated');
    expect(await proved()).toEqual([false, true]);
    expect(await dev.send(event(), { secret: 'rotated' })).toBe(204);
    expect(await proved()).toEqual([true, true]);
  });

  test('a deploy keeps a proof, and makes none for a value that was typed', async () => {
    await operate(dev, ['set', NAME.token], 'typed');
    await dev.redeploy({});
    expect(await proved()).toEqual([true, false]);
  });
});

describe('a warm receiver', () => {
  let dev;
  afterAll(closeAll);
  beforeAll(async () => {
    dev = await Dev.start();
  });
  const warmUp = (options) => Promise.all(range(0, 12).map(() => dev.send(event(), options)));

  test.each([
    ['down', 'down'],
    ['slow', 'slow'],
    ['empty', { status: 400, body: { __type: 'ResourceNotFoundException' } }],
    ['blank', { status: 200, body: { SecretString: ' \n' } }],
  ])('never says 401 while Secrets Manager is %s', async (_, fault) => {
    await sleep(1100);
    const replies = await dev.aws.during(
      (call) => isSecretRead(call) && fault,
      () =>
        inParallel([{}, { secret: 'newer' }, { token: 'newer' }], 1, (options) => dev.post(signed(event(), options))),
    );
    expect(replies).toMatchObject(Array(3).fill({ status: 503, text: '{"error":"secret_unavailable"}' }));
  });

  test('goes on with what it holds when a re-read fails, and says 503 to a mismatch', async () => {
    await until(async () => (await dev.send(event())) === 204);
    await sleep(1100);
    const statuses = await dev.aws.during(
      (call) => isSecretRead(call) && 'down',
      () => inParallel([{ secret: 'newer' }, {}, { token: 'newer' }], 1, (options) => dev.send(event(), options)),
    );
    expect(statuses).toEqual([503, 204, 503]);
  });

  test('takes 1,500 forged requests with no write, and at most one Secrets Manager call a second', async () => {
    await sleep(1100);
    const [start, startedAt] = [dev.aws.calls.length, Date.now()];
    const forged = signed(event(), { secret: 'forged' });
    // One at a time, so that one instance takes them all.
    const replies = await inParallel(range(0, 1500), 1, async () => (await dev.post(forged)).status);
    const calls = dev.aws.calls.slice(start).filter((call) => from('receiver', call));
    expect(new Set(replies)).toEqual(new Set([401]));
    expect(new Set(calls.map(({ action }) => action))).toEqual(
      new Set(['secretsmanager:GetSecretValue', 'dynamodb:GetItem']),
    );
    // The first mismatch also reads the previous version, once.
    const [previous, current] = ['AWSPREVIOUS', 'AWSCURRENT'].map(
      (stage) => calls.filter((call) => isSecretRead(call) && call.input.VersionStage === stage).length,
    );
    expect(previous).toBeLessThanOrEqual(1);
    expect(current).toBeLessThanOrEqual(Math.ceil((Date.now() - startedAt) / 1000));
  });

  test('stops taking a retired value, even if it has seen nothing but that value', async () => {
    await warmUp();
    await operate(dev, ['set', NAME.secret], 'second');
    await operate(dev, ['retire']);
    expect(new Set(await warmUp())).toEqual(new Set([503]));
  });

  test("takes a new value at once, pasted with white space at our prompt or in AWS's console", async () => {
    await operate(dev, ['set', NAME.secret], '\ufeffthird \r\n');
    expect(new Set(await warmUp({ secret: 'third' }))).toEqual(new Set([204]));
    const { SecretId } = dev.aws.calls.find((call) => isSecretRead(call) && /Signing/.test(call.input.SecretId)).input;
    await dev.engine('secretsmanager.PutSecretValue', { SecretId, SecretString: 'fourth \n' });
    await sleep(1100);
    expect(new Set(await warmUp({ secret: 'fourth' }))).toEqual(new Set([204]));
  });

  test('treats a change window whose time is up as closed, although its row is still there', async () => {
    await operate(dev, ['begin', '--for', '4s']);
    expect((await dev.post(signed(event(), { secret: 'unknown' }))).text).toBe('{"error":"change_window"}');
    await until(async () => (await dev.send(event(), { secret: 'unknown' })) === 401);
    expect((await dev.rows('nonces')).map((row) => row.id.S)).toContain('change-window');
    expect((await dev.json('secrets', 'status')).changeWindowOpenUntil).toBeNull();
  });

  test('stops taking a previous value after rotationWindow', async () => {
    await dev.redeploy({ rotationWindow: 6 });
    await warmUp({ secret: 'fourth' });
    await operate(dev, ['set', NAME.secret], 'fifth');
    expect(await dev.send(event(), { secret: 'fourth' })).toBe(204);
    expect(await dev.send(event(), { secret: 'fifth' })).toBe(204);
    await sleep(5000);
    expect(new Set(await warmUp({ secret: 'fourth' }))).toEqual(new Set([401]));
  });
});
