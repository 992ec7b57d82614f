// Files that 0.2.0 exported, from its own tables and from those of 0.1.0. The tests are the stages of one restore, in order.
import { replay } from '../../core/operations/replay';
import { isUnfinished, RELEASES, statesAfterWork, statesOf } from '../fixtures/releases';
import { redeliveries } from '../fixtures/releases/common';
import { byResource, handlersThatCall } from '../fixtures/releases/events';
import { exportLines, restoreLines } from '../support/backup';
import { HOUR, MemoryStack, MINUTE } from '../support/memory-stack';

const recordsIn = (lines, kind) => lines.map((line) => JSON.parse(line)).filter((record) => record.kind === kind);

describe.each(RELEASES)('an export of the tables of $release', (release) => {
  const lines = release.lines('export');
  const calls = [];
  const stack = new MemoryStack(
    { gapWindow: HOUR },
    handlersThatCall((call) => void calls.push(call)),
  );
  stack.time = Date.parse(recordsIn(lines, 'header')[0].exportedAt) + MINUTE;

  /** The calls since the last look, once the sweeper has had time to ring for whatever is due. */
  async function newCalls() {
    await stack.pass(5 * MINUTE);
    return byResource(calls.splice(0));
  }

  const exported = async (kind) => recordsIn(await exportLines(stack.operator), kind);

  test('every event, state, quarantined event and erasure is restored', async () => {
    await stack.pauseHandlers();
    await restoreLines(stack.operator, lines);
    const kept = {
      event: ['eventId', 'state', 'event', 'digest', 'withdrawn'],
      state: ['stream', 'version', 'summary'],
      quarantined: ['eventId', 'state', 'event', 'digest'],
      erasure: ['organizationId', 'at'],
    };
    for (const [kind, fields] of Object.entries(kept)) {
      const contents = (records) => records.map((record) => fields.map((field) => record[field]));
      // A stream that has no version yet has nothing to restore.
      const inFile = recordsIn(lines, kind).filter(({ version }) => kind !== 'state' || version);
      expect(contents(await exported(kind))).toEqual(expect.arrayContaining(contents(inFile)));
    }
  });

  test('unfinished work completes once and in order', async () => {
    await stack.resumeHandlers();
    expect(await newCalls()).toEqual(release.unfinished);
    const states = statesOf([...(await exported('quarantined')), ...(await exported('event'))]);
    expect(states).toMatchObject(statesAfterWork(release));
  });

  test('a redelivery or a second restore runs nothing, and brings no content back', async () => {
    const before = await exported('event');
    await stack.deliver(...redeliveries);
    await restoreLines(stack.operator, lines);
    expect(await newCalls()).toEqual({});
    const contents = (records) => records.map(({ eventId, state, event }) => [eventId, state, event]).sort();
    expect(contents(await exported('event'))).toEqual(contents(before));
  });

  test('what waited for a version or an operator goes on when that comes', async () => {
    await stack.deliver(...release.later.deliveries);
    await stack.act(replay, release.later.replays);
    expect(await newCalls()).toEqual(release.later.calls);
    expect((await exported('event')).filter(isUnfinished)).toEqual([]);
  });
});
