import { Dice } from '../../simulation/dice';
import { from } from '../../support/aws-proxy';
import { closeAll, Dev } from '../../support/dev';
import { untilRow, untilState } from '../../support/inbox';
import { CANCELLED, event, unique } from '../../support/platform';
import { fixture, inParallel, range, until } from '../../support/processes';

const handlers = fixture('handlers.ts');

describe('with a time-out of 3 s and retryFor of 2 s', () => {
  let dev;
  afterAll(closeAll);
  const [killer, sleeper, thrower] = [event(), event(), event({ data: { plan_code: 'private-plan' } })];
  const stray = event({ data: { plan_code: 'stray-plan' } });
  beforeAll(async () => {
    dev = await Dev.start({ handlers, timeout: 3, retryFor: 2, retention: 2 }, { direct: true });
    dev.misbehave({
      [killer.event_id]: 'kill',
      [sleeper.event_id]: 'hang',
      [thrower.event_id]: 'throw',
      [stray.event_id]: 'stray',
    });
    await dev.deliver(killer, sleeper, thrower, stray);
  });

  test('the function times out inside a handler: the event is tried again, and nothing stays in progress', async () => {
    await until(
      () => dev.logs.some(({ text }) => text?.startsWith('Timed out')) && dev.handled(sleeper.resource_id).length > 0,
    );
    dev.misbehave({ [killer.event_id]: 'kill', [thrower.event_id]: 'throw', [stray.event_id]: 'stray' });
    await untilState(dev, sleeper, 'processed');
    expect(dev.handled(sleeper.resource_id).at(-1).trouble).toBeUndefined();
  });

  test("a handler's message goes on the row, and only its class and frames to the log", async () => {
    const line = await dev.reached('failed', thrower);
    expect(line).toMatchObject({
      error: 'RangeError',
      frames: expect.arrayContaining([expect.stringMatching(/^at act /)]),
    });
    expect(JSON.stringify(dev.logs)).not.toContain('private-plan');
    expect((await dev.json('events', 'show', thrower.event_id)).reason).toMatch(
      /^RangeError: no account for .*private-plan/,
    );
  });

  test('an error that nothing awaits ends the process, and its message stays out of the log', async () => {
    await until(() => dev.logs.some(({ message, error }) => message === 'processor crashed' && error === 'RangeError'));
    expect(JSON.stringify(dev.logs)).not.toContain('stray-plan');
  });

  test('a redelivery after retention has passed is still a duplicate', async () => {
    const sample = event();
    await dev.deliver(sample);
    await untilRow(dev, sample, (row) => !row.event);
    expect((await dev.json('events', 'show', sample.event_id)).event).toBeNull();
    // On a busy machine the first run may time out, and be repeated.
    const before = dev.versionsChanged(sample.resource_id);
    expect(new Set(before)).toEqual(new Set([2]));
    await dev.deliver(sample);
    await dev.reached('duplicate', sample);
    expect(await dev.send({ ...sample, producer: 'other' })).toBe(422);
    expect(dev.versionsChanged(sample.resource_id)).toEqual(before);
  });

  test('a handler kills the process every time: the event ends failed', async () => {
    await untilState(dev, killer, 'failed');
    expect(await dev.json('events', 'show', killer.event_id)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('died'),
    });
    expect(dev.versionsChanged(killer.resource_id).length).toBeGreaterThan(1);
  });
});

describe('under load', () => {
  // What is running at the kill waits for its lease, which lasts as long as the time-out.
  const props = { handlers, timeout: 10 };
  let dev;
  afterAll(closeAll);
  beforeAll(async () => {
    dev = await Dev.start(props, { direct: true });
  });

  test('30 subscriptions of 8 versions, shuffled and each sent twice, reach onChange once each and in order', async () => {
    const ids = range(0, 30).map(() => unique('sub'));
    const events = ids.flatMap((id) => range(2, 8).map((version) => event({ id, version })));
    const dice = new Dice(1);
    const shuffled = [...events, ...events].map((each) => [dice.next(), each]).sort(([a], [b]) => a - b);
    await inParallel(shuffled, 8, ([, each]) => dev.deliver(each));
    for (const each of events) await dev.reached('processed', each);
    for (const id of ids) expect(dev.versionsChanged(id)).toEqual(range(2, 8));
  });

  test('after kill -9 and a restart, every acknowledged event is processed, in order', async () => {
    const acknowledged = [];
    const ids = range(0, 40).map(() => unique('sub'));
    const sending = inParallel(ids, 8, async (id) => {
      for (const version of [2, 4, 3, 6, 5]) {
        const sample = event({ id, version });
        if ((await dev.send(sample).catch(() => 0)) !== 204) return;
        acknowledged.push(sample);
      }
    });
    await until(() => acknowledged.length >= 100);
    await dev.stop('SIGKILL');
    await sending;
    await dev.boot(props);

    // An event whose predecessor was never acknowledged rightly stays held.
    const has = (id, version) =>
      acknowledged.some((each) => each.resource_id === id && each.resource_version === version);
    const runnable = acknowledged.filter(({ resource_id: id, resource_version: version }) =>
      range(2, version - 1).every((v) => has(id, v)),
    );
    const listed = new Set((await dev.json('events', 'list')).map(({ eventId }) => eventId));
    expect(acknowledged.filter(({ event_id }) => !listed.has(event_id))).toEqual([]);
    for (const sample of runnable) await untilState(dev, sample, 'processed');
    for (const id of ids) {
      const versions = [...new Set(dev.versionsChanged(id))];
      expect(versions).toEqual(range(2, versions.length));
    }
  });

  // Since the restart, the functions' calls go through the proxy.
  test("the reply to a commit is lost: the SDK's retry is no conflict, and the handlers do not run again", async () => {
    const id = unique('sub');
    const samples = [event({ id }), event({ id, version: 3, event_type: CANCELLED })];
    const seen = new Set();
    const loseFirst = (call) => {
      const revision = call.input.Item?.revision.S;
      return from('processor', call) && revision && !seen.has(revision) && seen.add(revision) && 'lost reply';
    };
    await dev.aws.during(loseFirst, async () => {
      await dev.deliver(...samples);
      await dev.reached('processed', samples[1]);
    });
    expect(seen.size).toBeGreaterThan(0);
    expect(dev.handled(id).map(({ handler, version }) => `${handler} ${version}`)).toEqual([
      'onChange 2',
      'onChange 3',
      'on 3',
    ]);
  });
});
