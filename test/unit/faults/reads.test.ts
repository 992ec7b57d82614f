// The backfill that indexes the rows of release 0.1.0, and what a question costs once they are indexed.

import { findEvents } from '../../../core/queries/find-events';
import { PASS_PAGE } from '../../../core/sweeper/pass';
import { MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { range } from '../../support/processes';

async function found(stack, filter, order) {
  const ids = [];
  for await (const { eventId } of findEvents(stack.operator, filter, order)) ids.push(eventId);
  return ids;
}

describe('the backfill', () => {
  const STORED = 2 * PASS_PAGE + 10;

  /** As release 0.1.0 leaves them: without an entry, or a key in the index by time. */
  async function upgraded() {
    const stack = new MemoryStack();
    for (const at of range(0, STORED + 3)) {
      const row = { eventId: `e${at}`, resourceId: 'sub', organizationId: 'org', version: at, event: '{}' };
      const stored = { ...row, receivedAt: at, history: [] };
      if (at < STORED) {
        await stack.tables.inbox.replace(undefined, { ...stored, stream: 'subscription#sub', state: 'processed' });
      } else await stack.tables.quarantine.replace(undefined, { ...stored, digest: 'd', state: 'quarantined' });
    }
    return stack;
  }

  async function expectWholeLists(stack) {
    for (const filter of [{}, { subscription: 'sub' }, { organization: 'org' }]) {
      expect(await found(stack, filter)).toEqual(range(0, STORED + 3).map((at) => `e${at}`));
    }
  }

  const isScan = ({ method }) => method === 'scan';
  const isPlaceWrite = ({ method, args }) => method === 'replace' && args[1].position === 'backfill';
  const isEntryWrite = ({ method, args }) => method === 'replace' && args[1].stream?.startsWith('entries#');
  const isRowWrite = ({ table, method }) => table === 'inbox' && method === 'replace';

  test.each([
    ...range(0, 4).map((page) => [`reads page ${page}`, isScan, page]),
    ...range(0, 6).map((page) => [`stores its place before page ${page}`, isPlaceWrite, page]),
    ...[7, PASS_PAGE + 7, STORED - 1, STORED + 1].map((at) => [`writes entry ${at}`, isEntryWrite, at]),
    ...[7, PASS_PAGE + 7, STORED - 1].map((at) => [`writes row ${at}`, isRowWrite, at]),
  ])('survives a crash as it %s, and no list is short meanwhile', async (_, matches, surviving) => {
    const stack = await upgraded();
    let seen = 0;
    stack.fail((call) => seen > surviving || (matches(call) && seen++ === surviving), Infinity);
    await expect(stack.sweep()).rejects.toThrow('the store is down');
    stack.fail(() => false);
    expect((await stack.doctor('upgrade')).level).toBe('warn');
    await expectWholeLists(stack);

    await stack.pass(MINUTE);
    expect((await stack.doctor('upgrade')).level).toBe('ok');
    stack.fail(isScan);
    await expectWholeLists(stack);
  });

  test('doctor says how far it is, and it goes on from there', async () => {
    const stack = await upgraded();
    let pages = 0;
    stack.fail((call) => isScan(call) && ++pages === 3);
    await expect(stack.sweep()).rejects.toThrow('the store is down');
    expect((await stack.doctor('upgrade')).detail).toContain(`${2 * PASS_PAGE} rows so far`);
    stack.rowsRead = 0;
    await stack.pass(MINUTE);
    expect(stack.rowsRead).toBeLessThan(PASS_PAGE);
  });
});

describe('among 2,000 events, a question reads rows in proportion to its answer', () => {
  const stack = new MemoryStack({ retryFor: 1 });
  const ofCustomer = (at, version) =>
    v(version, { id: `sub${at}`, event_id: `e${at}.${version}`, data: { organization_id: `org${at}` } });
  let since;

  beforeAll(async () => {
    for (const at of range(0, 500)) await stack.deliver(...range(2, 4).map((version) => ofCustomer(at, version)));
    stack.inHandler = () => Promise.reject(new Error('broken'));
    since = stack.time;
    await stack.deliver(ofCustomer(1, 6), ofCustomer(2, 9));
    await stack.quarantine(ofCustomer(7, 6));
    await stack.pass(MINUTE);
  });

  const OF_SEVEN = range(2, 5).map((version) => `e7.${version}`);
  test.each([
    ['since a time', () => ({ since }), ['e1.6', 'e2.9', 'e7.6']],
    ['unfinished', () => ({ state: ['pending', 'held'] }), ['e2.9']],
    ['failed', () => ({ state: ['failed'] }), ['e1.6']],
    ['quarantined', () => ({ state: ['quarantined'] }), ['e7.6']],
    ["one subscription's", () => ({ subscription: 'sub7' }), OF_SEVEN],
    ["one customer's", () => ({ organization: 'org7' }), OF_SEVEN],
  ])('%s', async (_, filter, answer) => {
    stack.rowsRead = 0;
    expect(await found(stack, filter())).toEqual(answer);
    expect(stack.rowsRead).toBeLessThanOrEqual(5 + 3 * answer.length);
  });

  test('the newest, which costs one short page of each of the 16 shards', async () => {
    stack.rowsRead = 0;
    expect(await found(stack, {}, { newestFirst: true, limit: 4 })).toEqual(['e7.6', 'e2.9', 'e1.6', 'e499.5']);
    expect(stack.rowsRead).toBeLessThanOrEqual(20 * 5);
  });
});

test('a subscription whose first event has failed is listed under its customer', async () => {
  const stack = new MemoryStack({ retryFor: 1000 });
  stack.inHandler = () => Promise.reject(new Error('no account'));
  await stack.deliver(v(2));
  await stack.pass(2 * MINUTE);
  expect(stack.states()).toEqual({ v2: 'failed' });
  expect(await found(stack, { organization: 'org_customer_demo' })).toEqual(['v2']);
});
