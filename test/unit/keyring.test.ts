import { tokenMatches } from '../../core/protocol/credentials';
import { Keyring } from '../../lambda/receiver/keyring';

function setUp() {
  const world = { time: 0, down: false, reads: [] };
  const keyring = new Keyring({
    settings: { encrypted: false, rotationWindow: 3_600_000 },
    changeWindow: { read: async () => undefined },
    now: () => world.time,
    readSecret: async (name, stage) => {
      world.reads.push(stage);
      if (world.down) throw new Error('down');
      return { value: `${name} ${stage}`, createdAt: 0 };
    },
  });
  const opens = () =>
    keyring
      .keys(() => {})
      .tryVersions('verification-token', (key) => tokenMatches(key, 'verification-token AWSCURRENT'));
  return Object.assign(world, { opens });
}

test('a match reads only the current versions, and again after 60 s', async () => {
  const world = setUp();
  for (world.time of [0, 59_000, 61_000]) expect(await world.opens()).toBe(true);
  expect(world.reads).toEqual(Array(4).fill('AWSCURRENT'));
});

test('what is held passes for 15 minutes of an outage, and no longer', async () => {
  const world = setUp();
  await world.opens();
  world.down = true;
  world.time = 14 * 60_000;
  expect(await world.opens()).toBe(true);
  world.time = 16 * 60_000;
  await expect(world.opens()).rejects.toMatchObject({ code: 'secret_unavailable' });
});
