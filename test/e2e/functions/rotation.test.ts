import { setTimeout as sleep } from 'node:timers/promises';
import { Dev } from '../../support/dev';
import { challenge, DEMO, DEMO_KEY, event, signed, unique } from '../../support/platform';
import { inParallel, range, until } from '../../support/processes';
import { NAME, operate } from '../../support/secrets';

const MAX_ATTEMPTS = 300;
const production = () => event({ data: { environment: 'production' } });

/** The Console's credentials, and a steady sender that retries what GoodVision retries. */
function platform(dev, credentials) {
  /** Sends throughout `change`, and fails unless every event is stored. `change` gets a way to wait for a retry. */
  return async (change) => {
    let retries = 0;
    const deliver = async (sample) => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const status = await dev.send(sample, credentials).catch(() => 0);
        if (status !== 0 && status < 500) return { sample, status };
        retries++;
        await sleep(500);
      }
      return { sample, status: 'gave up' };
    };
    const deliveries = [deliver(production())];
    await deliveries[0];
    // Few at a time, or a slow machine falls ever further behind.
    let unfinished = 0;
    const timer = setInterval(() => {
      if (unfinished >= 8 || deliveries.length >= 2000) return;
      unfinished++;
      deliveries.push(deliver(production()).finally(() => unfinished--));
    }, 150);
    await change(() => until(() => retries > 0)).finally(() => clearInterval(timer));
    const results = await Promise.all(deliveries);
    const stored = new Set((await dev.rows('inbox')).map((row) => row.eventId.S));
    expect(results.filter(({ status, sample }) => status !== 204 || !stored.has(sample.event_id))).toEqual([]);
    expect(retries).toBeGreaterThan(0);
  };
}

describe('no event is lost when the Console switches before the operator stores', () => {
  const props = { environment: 'production', encrypted: true };
  const current = { ...DEMO, key: DEMO_KEY };
  let dev;
  let underTraffic;
  beforeAll(async () => {
    dev = await Dev.start(props, { direct: true });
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
    underTraffic(async (untilRetried) => {
      await operate(dev, ['begin']);
      current.secret = unique('rotated');
      await untilRetried();
      await operate(dev, ['set', NAME.secret], current.secret.slice(1));
      await operate(dev, ['set', NAME.secret], current.secret);
      await operate(dev, ['retire']);
    }));

  test.each([false, true])('encryption to %s, through a deploy that keeps the stored values', (encrypted) =>
    underTraffic(async (untilRetried) => {
      await operate(dev, ['begin']);
      current.key = encrypted ? unique('key') : undefined;
      await untilRetried();
      await dev.stop();
      await dev.boot({ ...props, encrypted }, { direct: true });
      if (encrypted) await operate(dev, ['set', NAME.key], current.key);
      await operate(dev, ['retire']);
    }),
  );
});
