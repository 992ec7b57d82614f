import { setTimeout as sleep } from 'node:timers/promises';
import { from } from '../../support/aws-proxy';
import { closeAll, Dev } from '../../support/dev';
import { event, signed } from '../../support/platform';
import { inParallel, range, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';
import { NAME, operate } from '../../support/secrets';

const isSecretRead = (call) => from('receiver', call) && call.action === 'secretsmanager:GetSecretValue';

describe('a typo', () => {
  let dev;
  afterAll(closeAll);
  beforeAll(async () => {
    dev = await Dev.start({}, { direct: true });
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
    const startedAt = Date.now();
    const openedAt = Date.parse((await dev.json('secrets', 'begin', '--for', '7m')).changeWindowOpenUntil) - 7 * 60_000;
    expect([startedAt <= openedAt, openedAt <= Date.now()]).toEqual([true, true]);
    expect((await dev.post(signed(event(), { secret: 'unknown' }))).text).toBe('{"error":"change_window"}');
    await dev.engine('DynamoDB_20120810.UpdateItem', {
      TableName: dev.tableName('nonces'),
      Key: { id: { S: 'change-window' } },
      UpdateExpression: 'SET openUntil = :now',
      ExpressionAttributeValues: { ':now': { N: String(Date.now()) } },
    });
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
