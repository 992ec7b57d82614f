// A new or shorter `retention` reaches the events that had finished, but only after a day in which it can be undone.
import { DAY, HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { range } from '../../support/processes';

const SLIP = 30_000;
const withContent = (stack) => stack.tables.inbox.rows().filter(({ event }) => event !== undefined).length;

/** Three events finished `age` ago under `retention`, and a fourth is held. */
async function finishedUnder(retention, age = 10 * DAY) {
  const stack = new MemoryStack({ retention });
  await stack.sweep();
  await stack.deliver(v(2), v(3), v(4), v(9));
  await stack.pass(age, DAY);
  return stack;
}

async function deploy(stack, retention) {
  stack.settings.retention = retention;
  await stack.pass(1);
}

test.each([
  ['set', undefined],
  ['shortened', 30 * DAY],
])('retention that is %s reaches finished events after a day, and doctor counts them until then', async (_, before) => {
  const stack = await finishedUnder(before);
  await deploy(stack, 7 * DAY);
  const from = new Date(stack.time + DAY).toISOString();
  await stack.pass(DAY - MINUTE, HOUR);
  expect(withContent(stack)).toBe(4);
  expect(await stack.doctor('retention')).toMatchObject({
    level: 'warn',
    detail: expect.stringMatching(`3 events .* ${from}`),
  });
  await stack.pass(MINUTE);
  expect(withContent(stack)).toBe(1);
  expect(stack.row('v9').event).toBeDefined();
  expect((await stack.doctor('retention')).level).toBe('ok');
});

test('an event that is younger than the new retention keeps its content until it is that old', async () => {
  const stack = await finishedUnder(undefined, 2 * DAY);
  await deploy(stack, 7 * DAY);
  expect((await stack.doctor('retention')).level).toBe('ok');
  await stack.pass(5 * DAY - HOUR, HOUR);
  expect(withContent(stack)).toBe(4);
  await stack.pass(2 * HOUR, HOUR);
  expect(withContent(stack)).toBe(1);
});

test.each([undefined, 30 * DAY])('a slip that is undone within the day, back to %s, loses nothing', async (before) => {
  const stack = await finishedUnder(before);
  await deploy(stack, SLIP);
  await stack.pass(23 * HOUR, HOUR);
  await deploy(stack, before);
  await stack.pass(5 * DAY, HOUR);
  expect(withContent(stack)).toBe(4);
});

test.each([
  ['removed', undefined, 20 * DAY],
  ['lengthened', 100 * DAY, 2 * DAY - HOUR],
])('a slip has its day also where an earlier retention was %s', async (_, between, wait) => {
  const stack = await finishedUnder(12 * DAY);
  await deploy(stack, between);
  await stack.pass(wait, DAY);
  await deploy(stack, SLIP);
  await stack.pass(23 * HOUR, HOUR);
  expect(withContent(stack)).toBe(4);
  expect((await stack.doctor('retention')).detail).toContain('3 events');
  await stack.pass(2 * HOUR, HOUR);
  expect(withContent(stack)).toBe(1);
});

test('during that day, content still goes when the retention before says so', async () => {
  const stack = await finishedUnder(10 * DAY + HOUR);
  await deploy(stack, 7 * DAY);
  await stack.pass(2 * HOUR, HOUR);
  expect(withContent(stack)).toBe(1);
});

test('retention that is lengthened keeps finished events for the longer time', async () => {
  const stack = await finishedUnder(12 * DAY);
  await deploy(stack, 20 * DAY);
  expect((await stack.doctor('retention')).level).toBe('ok');
  await stack.pass(9 * DAY, DAY);
  expect(withContent(stack)).toBe(4);
  await stack.pass(2 * DAY, DAY);
  expect(withContent(stack)).toBe(1);
});

test('reaching back goes on after a sweep that dies in the middle of the table', async () => {
  const stack = new MemoryStack();
  await stack.deliver(...range(2, 600).map((version) => v(version)));
  await deploy(stack, HOUR);
  let writes = 0;
  stack.fail(({ table, method }) => table === 'inbox' && method === 'replace' && ++writes === 300);
  await expect(stack.pass(DAY, DAY)).rejects.toThrow('the store is down');
  await stack.pass(MINUTE);
  expect(withContent(stack)).toBe(0);
});
