import { normalizeHeaders } from '../../core/protocol/request';
import { signedRequest } from '../../core/protocol/signer';
import { ChangeWindow } from '../../core/store/change-window';
import { MemoryTable } from '../../core/store/memory-table';
import { NONCES_LAYOUT, Nonces } from '../../core/store/nonces';
import { Proofs } from '../../core/store/proofs';
import { openStores } from '../../core/store/stores';
import { Keyring } from '../../lambda/receiver/keyring';
import { receive } from '../../lambda/receiver/receive';
import { event, signed, unique } from '../support/platform';

const NAME = { secret: 'signing-secret', token: 'verification-token', key: 'encrypt-key' };
const REFUSAL = { secret: 'invalid_signature', token: 'invalid_token', key: 'decryption_failed' };
const CONSOLE = { secret: 'the secret', token: 'the token', key: 'the key' };
const EACH = Object.keys(NAME);

/** A first deploy with the Console's values stored, but for `typos`. */
function deploy(typos = {}, encrypted = true) {
  const settings = {
    applicationId: 'app_demo_saas',
    environment: 'sandbox',
    productCodes: ['relaydesk'],
    organizationIds: 'any',
    encrypted,
    rotationWindow: 3_600_000,
  };
  const table = new MemoryTable(NONCES_LAYOUT);
  const [changeWindow, proofs] = [new ChangeWindow(table), new Proofs(table)];
  const stores = openStores((_, layout) => new MemoryTable(layout));
  const secrets = {};
  const now = () => world.time;
  let keyring;
  const world = {
    time: Date.now(),
    down: false,
    reads: [],
    table,
    proofs,
    coldStart() {
      const readSecret = async (name, stage) => {
        world.reads.push(`${name} ${stage}`);
        if (world.down) throw new Error('down');
        return secrets[name][stage];
      };
      keyring = new Keyring({ settings, changeWindow, proofs, now, readSecret });
    },
    set(which, value) {
      const AWSCURRENT = { id: unique('version'), value, createdAt: now() };
      secrets[NAME[which]] = { AWSCURRENT, AWSPREVIOUS: secrets[NAME[which]]?.AWSCURRENT };
      world.time += 1000;
    },
    async retire() {
      for (const stages of Object.values(secrets)) stages.AWSPREVIOUS = undefined;
      await changeWindow.close(now());
      world.time += 1000;
    },
    /** The outcome, or the refusal's code. */
    post({ headers, body }) {
      const doorbell = { ring: async () => {} };
      const receiver = { ...stores, settings, schemas: new Map(), keyring, nonces: new Nonces(table), doorbell, now };
      return receive(receiver, { headers: normalizeHeaders(Object.entries(headers)), body, arrivedAt: now() }, {}).then(
        ({ outcome }) => outcome,
        (error) => error.code ?? Promise.reject(error),
      );
    },
    send: (options = {}, sample = event()) =>
      world.post(signed(sample, { ...CONSOLE, timestamp: Math.floor(now() / 1000), ...options })),
  };
  for (const [which, value] of Object.entries({ ...CONSOLE, ...typos })) world.set(which, value);
  world.coldStart();
  return world;
}

describe('the cache', () => {
  test('reads only the current versions for a match, and again after 60 s', async () => {
    const world = deploy();
    for (const wait of [0, 59_000, 2000]) {
      world.time += wait;
      expect(await world.send()).toBe('accepted');
    }
    const once = EACH.map((which) => `${NAME[which]} AWSCURRENT`);
    expect(world.reads).toEqual([...once, ...once]);
  });

  test('passes for 15 minutes of an outage, and no longer', async () => {
    const world = deploy();
    await world.send();
    world.down = true;
    world.time += 14 * 60_000;
    expect(await world.send()).toBe('accepted');
    world.time += 2 * 60_000;
    expect(await world.send()).toBe('secret_unavailable');
  });

  test.each([false, true])('makes one call a second in a flood, with an outage: %s', async (down) => {
    const world = deploy();
    world.set('secret', CONSOLE.secret);
    await world.send();
    await world.send({ secret: 'forged' });
    Object.assign(world, { down, reads: [] });
    for (let tenths = 0; tenths < 1300; tenths++) {
      world.time += 100;
      await world.send({ secret: 'forged' });
    }
    expect(world.reads).toEqual(Array(130).fill('signing-secret AWSCURRENT'));
  });

  test.each(EACH)('takes a changed %s within a second, during a flood', async (which) => {
    const world = deploy();
    await world.send();
    await world.send({ secret: 'forged' });
    world.set(which, 'changed');
    await world.send({ secret: 'forged' });
    expect(await world.send({ [which]: 'changed' })).toBe('accepted');
  });
});

describe.each(EACH)('a mistyped %s', (which) => {
  test('is our doubt on a first deploy, and its correction is proved for every instance', async () => {
    const world = deploy({ [which]: 'typo' });
    expect(await world.send()).toBe('secret_unproved');
    world.set(which, CONSOLE[which]);
    expect(await world.send()).toBe('accepted');
    world.coldStart();
    expect(await world.send({ [which]: 'wrong' })).toBe(REFUSAL[which]);
  });

  test('is not proved by a match with the previous value, which retire drops at once', async () => {
    const world = deploy();
    await world.send();
    world.set(which, 'typo');
    expect(await world.send({ [which]: 'rotated' })).toBe('secret_unproved');
    expect(await world.send()).toBe('accepted');
    await world.retire();
    expect([await world.send(), await world.send({ [which]: 'rotated' })]).toEqual(Array(2).fill('secret_unproved'));
  });

  test('is not proved by gvhook send with the same typo, nor by that request without its mark', async () => {
    const world = deploy({ [which]: 'typo' });
    const values = Object.entries({ ...CONSOLE, [which]: 'typo' }).map(([each, value]) => [NAME[each], value]);
    const { headers, body } = signedRequest(event(), Object.fromEntries(values));
    expect(await world.post({ headers: { ...headers, 'User-Agent': 'other' }, body })).toBe('accepted');
    const nonce = headers['X-GV-Request-Nonce'].replace('gvhook_', '');
    expect(await world.post({ headers: { ...headers, 'X-GV-Request-Nonce': nonce }, body })).toBe('secret_unproved');
    expect(await world.proofs.read()).toEqual({});
    expect(await world.send()).toBe('secret_unproved');
  });
});

describe('a proof', () => {
  test("comes from the Console's test event too, and holds version ids that never expire", async () => {
    const world = deploy();
    expect(await world.send({}, event({ event_id: 'evt_webhook_test_1' }))).toBe('test');
    const { revision, ...row } = await world.table.get({ id: 'proofs' });
    const versions = Object.fromEntries(EACH.map((which) => [NAME[which], [expect.stringMatching(/^version_/)]]));
    expect(row).toEqual({ id: 'proofs', format: 1, versions });
  });

  test('is kept for what matched before a later check failed', async () => {
    const world = deploy({ token: 'typo' });
    await world.send();
    expect(Object.keys(await world.proofs.read())).toEqual([NAME.secret, NAME.key]);
  });

  test('is written once, read once by a new instance, and then costs nothing', async () => {
    const world = deploy();
    const calls = [];
    for (const method of ['get', 'replace']) {
      const real = world.table[method].bind(world.table);
      world.table[method] = (...args) => {
        if (args.some((arg) => arg?.id === 'proofs')) calls.push(method);
        return real(...args);
      };
    }
    for (let instance = 0; instance < 2; instance++) {
      world.coldStart();
      for (let delivery = 0; delivery < 3; delivery++, world.time += 61_000) await world.send();
    }
    // The first instance finds no proof at its start, and reads the row again to write it.
    expect(calls).toEqual(['get', 'get', 'replace', 'get']);
  });

  test.each([
    ['fails', () => Promise.reject(new Error('down'))],
    ['hangs', () => new Promise(() => {})],
  ])('whose write %s costs no delivery, and is recorded by the next', async (_, fault) => {
    const world = deploy();
    world.proofs.record = fault;
    expect(await world.send()).toBe('accepted');
    delete world.proofs.record;
    await world.send();
    world.coldStart();
    expect(await world.send({ secret: 'forged' })).toBe('invalid_signature');
  });

  test('that cannot be read makes a mismatch 503', async () => {
    const world = deploy();
    await world.send();
    world.coldStart();
    world.proofs.read = () => Promise.reject(new Error('down'));
    expect(await world.send({ secret: 'forged' })).toBe('secret_unavailable');
  });

  test('is not written, nor anything else, by a forgery', async () => {
    const world = deploy();
    expect(await world.send({ secret: 'forged' })).toBe('secret_unproved');
    expect((await world.table.scan(10)).rows).toEqual([]);
  });

  test.each([true, false])('is needed before the other mode is refused, with encrypted: %s', async (encrypted) => {
    const world = deploy({}, encrypted);
    const [ours, other] = encrypted ? [{}, { key: undefined }] : [{ key: undefined }, {}];
    expect(await world.send(other)).toBe('secret_unproved');
    await world.send(ours);
    expect(await world.send(other)).toBe('wrong_encryption_mode');
  });
});
