// A backup never restores a wrong state, and a command that is run twice does what it did once.
import { exportLines, restoreLines } from '../../support/backup';
import { HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';

const REPLACE = { replace: true };
const secret = (version) => v(version, { data: { plan_code: 'private' } });
const cancelled = (version) => v(version, { data: { status: 'cancelled' } });
const everything = (stack) => JSON.stringify(Object.values(stack.tables).map((table) => table.rows()));
/** Without what every write changes, and the record of the restore's own pause. */
const contents = (stack) =>
  Object.values(stack.tables).map((table) =>
    table
      .rows()
      .filter(({ position }) => position !== 'pauses')
      .map(({ revision, ...row }) => row),
  );

let a;
let b;
beforeEach(() => {
  a = new MemoryStack();
  b = new MemoryStack();
});

async function restoreInto(stack, lines) {
  stack.time = Math.max(stack.time, a.time);
  await restoreLines(stack.operator, lines ?? (await exportLines(a.operator)));
  await stack.work();
}

async function replaceLater(sample) {
  a.time += MINUTE;
  return a.import([sample], REPLACE);
}

/** Exports `a`, and does `meanwhile` between the read of the states and that of the events. */
function exportAround(meanwhile) {
  a.beforeStoreCall = ({ table, method }) => {
    if (table !== 'inbox' || method !== 'scan') return;
    a.beforeStoreCall = () => {};
    return meanwhile();
  };
  return exportLines(a.operator);
}

describe('a state that was replaced as wrong', () => {
  test.each([
    ['the same version', 2],
    ['another version', 3],
  ])('does not come back after a second replace, to %s', async (_, version) => {
    await a.import([v(100)]);
    const lines = await exportLines(a.operator);
    await replaceLater(v(2));
    await replaceLater(v(version));
    await restoreInto(a, lines);
    expect(a.head().version).toBe(version);
  });

  test("does not come back from its row, although the operator's clock was behind", async () => {
    await a.deliver(v(2));
    await a.import([v(100)]);
    a.time -= MINUTE;
    await a.import([v(2)], REPLACE);
    await restoreInto(b);
    expect(b.head().version).toBe(2);
  });

  test('is replaced in a receiver that took it from an earlier export, and stays so', async () => {
    await a.import([v(100)]);
    const earlier = await exportLines(a.operator);
    await restoreInto(b, earlier);
    await replaceLater(cancelled(2));
    await restoreInto(b);
    await restoreInto(b, earlier);
    expect(JSON.parse(b.head().summary)).toEqual(cancelled(2).data);
  });

  test.each([
    ['earlier', 0],
    ['later', HOUR],
  ])('is replaced in a receiver that ran an event at the imported version %s', async (_, ahead) => {
    b.time += ahead;
    await b.deliver(v(2), v(3));
    await a.deliver(v(2));
    await replaceLater(cancelled(3));
    await restoreInto(b);
    expect(JSON.parse(b.head().summary)).toEqual(cancelled(3).data);
  });

  test('during an export fails the export', async () => {
    await a.import([v(100)]);
    await expect(exportAround(() => replaceLater(v(2)))).rejects.toThrow('Export again');
  });
});

describe('a second run', () => {
  test('of import --replace adds no row, and does not take back the events that have run since', async () => {
    await a.import([v(100)]);
    await replaceLater(v(2));
    await a.deliver(cancelled(3));
    const once = contents(a);
    expect(await replaceLater(v(2))).toEqual([]);
    expect([a.head().version, contents(a)]).toEqual([3, once]);
  });

  test.each([
    ['another import', () => a.import([v(50)])],
    ['a contradiction', () => a.deliver(cancelled(2))],
    ['an erasure', () => a.erase()],
  ])('of import --replace sets the state again after %s', async (_, change) => {
    await replaceLater(v(2));
    await change();
    expect(await replaceLater(v(2))).toHaveLength(1);
    expect([JSON.parse(a.head().summary), a.head().contradiction]).toEqual([v(2).data, undefined]);
  });

  test('of erase keeps the time, so that later content is still restored', async () => {
    await b.deliver(secret(2));
    await b.erase();
    const once = contents(b);
    a.time = b.time + HOUR;
    await a.deliver(v(3, { event_type: v(2).event_type }));
    b.time = a.time + HOUR;
    await b.erase();
    expect(contents(b)).toEqual(once);
    await restoreInto(b);
    expect(JSON.parse(b.head().summary).resource_version).toBe(3);
  });

  test('of erase moves the time if content has come since', async () => {
    await a.erase();
    a.time += HOUR;
    await a.deliver(secret(2));
    const lines = await exportLines(a.operator);
    await a.erase();
    await restoreInto(b);
    await restoreInto(b, lines);
    expect(everything(b)).not.toContain('private');
  });

  test('of restore changes nothing', async () => {
    await a.deliver(secret(2), secret(4));
    await a.quarantine(secret(9));
    const lines = await exportLines(a.operator);
    b.time = a.time;
    await b.erase();
    await restoreInto(b, lines);
    const once = contents(b);
    await restoreInto(b, lines);
    expect(contents(b)).toEqual(once);
  });
});

describe("a file's erasure reaches", () => {
  test('a summary that the receiver stored later, from an event that was pending', async () => {
    await a.store(secret(2));
    b.time += HOUR;
    await restoreInto(b);
    expect(b.head().summary).toContain('private');
    await a.erase();
    await restoreInto(b);
    expect(everything(b)).not.toContain('private');
  });

  test('a summary that the receiver has confirmed since', async () => {
    await b.import([secret(2)]);
    await a.erase();
    b.time += HOUR;
    await b.import([secret(2)]);
    await restoreInto(b);
    expect(everything(b)).not.toContain('private');
  });

  test('the copies of erased events that were delivered to the receiver later', async () => {
    await a.deliver(secret(2));
    await a.quarantine(secret(9));
    await a.erase();
    b.time = a.time + HOUR;
    await b.deliver(secret(2));
    await b.quarantine(secret(9));
    await restoreInto(b);
    expect(everything(b)).not.toContain('private');
  });
});

describe('a cancellation that commits during an export is restored', () => {
  const status = (stack) => [JSON.parse(stack.head().summary).status, stack.row('v3').state, stack.calls];

  beforeEach(async () => {
    await a.deliver(v(2));
    await a.pauseHandlers();
    await a.store(cancelled(3));
  });

  test('although the receiver was paused before and after', async () => {
    await restoreInto(b, await exportAround(() => a.resumeHandlers().then(() => a.pauseHandlers())));
    expect(status(b)).toEqual(['cancelled', 'processed', []]);
  });

  test("although the exporter's clock is ahead", async () => {
    a.operator.now = () => a.time + HOUR;
    await restoreInto(b, await exportAround(() => a.resumeHandlers().then(() => a.handle('v3'))));
    expect(status(b)).toEqual(['cancelled', 'processed', []]);
  });

  test('although retention has dropped its content', async () => {
    a.settings.retention = MINUTE;
    const lines = await exportAround(() => a.resumeHandlers().then(() => a.pass(5 * MINUTE)));
    await restoreInto(b, lines);
    expect([b.row('v3').event, ...status(b)]).toEqual([undefined, 'cancelled', 'processed', []]);
  });

  test('although a twin with another status follows it', async () => {
    const twin = v(3, { event_id: 'a twin' });
    await restoreInto(b, await exportAround(() => a.resumeHandlers().then(() => a.deliver(twin))));
    expect(status(b)).toEqual(['cancelled', 'processed', []]);
  });
});

test('an import that passes a pending event after the inbox was scanned is restored', async () => {
  await a.store(v(2));
  a.beforeStoreCall = ({ method, table }) => {
    if (table !== 'inbox' || method !== 'getMany') return;
    a.beforeStoreCall = () => {};
    return a.import([v(5)]);
  };
  await restoreInto(b);
  expect([b.row('v2').state, b.head().version]).toEqual(['superseded', 5]);
});

test('export and restore hold only a few large events at a time', async () => {
  for (let at = 0; at < 40; at++) await a.store(v(2, { id: `s${at}`, event_id: `e${at}`, pad: 'x'.repeat(250_000) }));
  const reads = [];
  for (const stack of [a, b]) {
    stack.beforeStoreCall = ({ actor, table, method, args }) =>
      actor === 'operator' && table === 'inbox' && method === 'getMany' && reads.push(args[0].length);
  }
  await restoreInto(b);
  expect(b.changed()).toHaveLength(40);
  expect(Math.max(...reads)).toBeLessThanOrEqual(10);
});
