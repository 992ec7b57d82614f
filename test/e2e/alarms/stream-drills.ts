// The drills that take minutes or hours, by alarm and then by what goes wrong.
import { carryOutPause, carryOutResume } from '../../../core/operations/pause';
import { DAY, HOUR, v } from '../../support/memory-stack';
import { ACTIVATED, CANCELLED, MEMBERSHIP } from '../../support/platform';
import { runbookCommand } from '../../support/runbook';

const DOWN = 'Our database is down';
const refuse = () => {
  throw new Error('connection refused');
};
const works = () => undefined;
const cutOffProcessor = (stack) => stack.fail(({ actor }) => actor === 'processor', Infinity);

export const STREAM_DRILLS = {
  Failing: {
    async 'the only event fails for hours, and is replayed'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(2));
      await drill.fires(10, 11);
      await drill.stays('ALARM', 120);
      stack.inHandler = works;
      await drill.runbook(DOWN, 'events replay');
      await drill.clears(6);
      expect(stack.changed()).toEqual([2]);
    },
    async 'an event kills the process, and is skipped'(drill, stack) {
      stack.inHandler = () => drill.kill();
      await stack.store(v(2));
      await drill.fires(10, 15);
      await drill.stays('ALARM', 30);
      await drill.runbook('Skip an event', 'events skip', { EVENT_ID: 'v2' });
      await drill.clears(6);
    },
    async 'a replay fails'(drill, stack) {
      await stack.deliver(v(2), v(3));
      stack.inHandler = refuse;
      await drill.runbook('Skipped reaction', 'events replay', { EVENT_ID: 'v2' });
      await drill.fires(10, 11);
      stack.inHandler = works;
      await drill.runbook(DOWN, 'events replay');
      await drill.clears(6);
    },
    async 'a notice fails, and then succeeds by itself'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(1, { event_type: MEMBERSHIP }));
      await drill.fires(10, 11);
      stack.inHandler = works;
      await drill.clears(15);
      expect(stack.tables.subscriptions.rows().filter(({ stream }) => stream === 'flags#failing')).toEqual([]);
    },
    async 'an event was left retrying by a release that raised no flag'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(2));
      stack.time += HOUR;
      await stack.handle('v2');
      await stack.tables.inbox.replace(stack.row('v2'), { ...stack.row('v2'), timeShard: undefined });
      for await (const flag of stack.operator.flags.list('failing')) await stack.operator.flags.remove(flag);
      stack.logs.length = 0;
      await drill.fires(1, 2);
      stack.inHandler = works;
      await drill.runbook(DOWN, 'events replay');
      await drill.clears(6);
    },
    async 'the sweeper stops meanwhile, which clears nothing'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(2));
      await drill.fires(10, 11);
      drill.sweeps = false;
      await drill.stays('ALARM', 30);
      drill.sweeps = true;
      stack.inHandler = works;
      await drill.clears(7);
    },
  },
  ProcessorErrors: {
    async 'every invocation fails, with one event waiting'(drill, stack) {
      cutOffProcessor(stack);
      await stack.store(v(2));
      await drill.fires(2, 5);
      await drill.stays('ALARM', 30);
      stack.beforeStoreCall = works;
      await drill.runbook('Processor errors', 'events replay');
      await drill.clears(10);
      expect(stack.changed()).toEqual([2]);
    },
  },
  FailedEvents: {
    async 'a handler fails for all of retryFor'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(2));
      stack.time += DAY;
      await drill.fires(1, 3);
      stack.inHandler = works;
      await drill.runbook('Failed events', 'events replay');
      await drill.clears(6);
    },
  },
  SkippedReaction: {
    async 'an event comes too late'(drill, stack) {
      await stack.import([v(4)]);
      await stack.deliver(v(3, { event_type: CANCELLED }));
      await drill.fires(1, 1);
      await drill.runbook('Skipped reaction', 'events replay', { EVENT_ID: 'v3' });
      await drill.clears(5);
      expect(stack.reacted()).toEqual(['v3']);
    },
  },
  Contradiction: {
    async 'an import set too high a version'(drill, stack) {
      const later = (version) => v(version, { data: { updated_at: '2030-01-01T00:00:00Z' } });
      await stack.import([v(90)]);
      await stack.deliver(later(3));
      await drill.fires(1, 1);
      const replace = runbookCommand('Contradiction', 'subscriptions import').includes('--replace');
      await stack.import([v(2)], { replace });
      await drill.runbook('Contradiction', 'events replay', { SUBSCRIPTION_ID: 'sub' });
      await stack.deliver(later(4));
      await drill.clears(5);
      expect(stack.changed()).toEqual([3, 4]);
    },
  },
  OverdueGap: {
    async 'a version never comes'(drill, stack) {
      await stack.deliver(v(2), v(4));
      await drill.fires(5, 6);
      await drill.stays('ALARM', 30);
      await drill.runbook('Overdue gap', 'events release', { EVENT_ID: 'v4' });
      await drill.clears(11);
    },
  },
  Lapsed: {
    async 'a period ends and nothing comes, until the state is confirmed'(drill, stack) {
      await stack.deliver(v(2));
      await stack.pass(3 * DAY - HOUR, DAY);
      await drill.fires(60, 63);
      await drill.stays('ALARM', 30);
      expect(runbookCommand('Lapsed subscription', 'subscriptions import')).toContain('FILE');
      await stack.import([v(2)]);
      await drill.clears(6);
    },
  },
  LongPause: {
    async 'a pause is forgotten, while no alarm about waiting goes off'(drill, stack) {
      stack.inHandler = refuse;
      await stack.deliver(v(2), v(2, { id: 'gapped', event_id: 'g2', version: 7, event_type: CANCELLED }));
      await carryOutPause(stack.operator, HOUR, 'an-operator');
      await drill.stays('quiet', 30);
      await stack.deliver(v(3));
      await drill.fires(29, 31);
      stack.inHandler = works;
      // Without its activation, this subscription would set off the alarm for a skipped reaction.
      await stack.deliver(v(2, { id: 'gapped', event_id: 'g1', version: 6, event_type: ACTIVATED }));
      expect(runbookCommand('Long pause', 'resume')).toEqual(['resume']);
      await carryOutResume(stack.operator);
      await drill.clears(6);
      const fired = drill.cloudwatch.sent.filter(({ state }) => state === 'ALARM').map(({ alarm }) => alarm);
      expect([fired, stack.states()]).toMatchObject([
        ['LongPause'],
        { v2: 'processed', v3: 'processed', g2: 'processed' },
      ]);
    },
  },
  Backlog: {
    async 'an event stays due'(drill, stack) {
      cutOffProcessor(stack);
      await stack.store(v(2));
      await drill.fires(15, 16);
      expect(await stack.doctor('backlog')).toMatchObject({ level: 'fail' });
      stack.beforeStoreCall = works;
      await drill.clears(9);
    },
  },
  DeadLetters: {
    async 'a message fails 20 times, and the queue is purged'(drill, stack) {
      cutOffProcessor(stack);
      await stack.store(v(2));
      await drill.fires(20, 22);
      stack.beforeStoreCall = works;
      await drill.stays('ALARM', 10);
      expect(stack.changed()).toEqual([2]);
      drill.deadLetters = [];
      await drill.clears(6);
    },
  },
  SilentSweeper: {
    async 'a first deploy is quiet, and then the sweeps stop'(drill, stack) {
      drill.sweeps = false;
      await drill.stays('quiet', 3);
      drill.sweeps = true;
      await drill.stays('quiet', 20);
      drill.sweeps = false;
      await stack.store(v(2), { rings: false });
      await drill.fires(10, 11);
      await drill.runbook('Silent sweeper', 'events replay');
      expect(stack.changed()).toEqual([2]);
      drill.sweeps = true;
      await drill.clears(1);
    },
    async 'the sweeper never runs'(drill) {
      drill.sweeps = false;
      await drill.fires(10, 11);
      drill.sweeps = true;
      await drill.clears(1);
    },
  },
  Quiet: {
    async 'nothing comes after a first deploy'(drill, stack) {
      await drill.fires(60, 62);
      await stack.deliver(v(2));
      await drill.clears(6);
    },
    async 'deliveries stop'(drill, stack) {
      await drill.stays('quiet', 50);
      await stack.deliver(v(2));
      await drill.fires(60, 61);
      await stack.deliver(v(3));
      await drill.clears(6);
    },
  },
  EventBus: {
    async 'the bus refuses the only event'(drill, stack) {
      stack.processor.publish = refuse;
      await stack.deliver(v(2));
      await drill.fires(2, 10);
      await drill.stays('ALARM', 120);
      stack.processor.publish = works;
      await drill.clears(40);
      expect(stack.row('v2').unpublished).toBeUndefined();
    },
  },
};
