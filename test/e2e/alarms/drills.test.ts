// Each alarm of the synthesized template goes off when it should, and the runbook's steps clear it.
import { Duration } from 'aws-cdk-lib';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { carryOutResume } from '../../../core/operations/pause';
import { alarmsOf } from '../../support/cloudwatch';
import { Dev } from '../../support/dev';
import { DAY, v } from '../../support/memory-stack';
import { receiverStack, skipTemplateValidation } from '../../support/stacks';
import { Drill } from './drill';
import { RECEIVER_DRILLS } from './receiver-drills';
import { STREAM_DRILLS } from './stream-drills';

skipTemplateValidation();

const { template } = receiverStack((stack) => ({
  alarmTopic: new Topic(stack, 'Topic'),
  eventBus: new EventBus(stack, 'Bus'),
  quietFor: Duration.hours(1),
  lapseWindow: Duration.days(3),
}))
  .app.synth()
  .getStackByName('test');

const ONE_OFFS = ['SkippedReaction', 'Contradiction', 'Quarantined', 'Dropped', 'SecretMismatch', 'Unauthorized'];

const cases = (drills) =>
  Object.entries(drills).flatMap(([alarm, each]) => Object.entries(each).map(([what, run]) => [alarm, what, run]));

async function runDrill(alarm, run, dev) {
  const drill = new Drill(template, alarm);
  await run(drill, dev ?? drill.stack);
  const last = drill.cloudwatch.sent.findLast((notice) => notice.alarm === alarm);
  expect([drill.state, last.state]).toEqual(['OK', ONE_OFFS.includes(alarm) ? 'ALARM' : 'OK']);
}

test('every alarm has a drill', () => {
  expect(Object.keys({ ...STREAM_DRILLS, ...RECEIVER_DRILLS }).sort()).toEqual(Object.keys(alarmsOf(template)).sort());
});

test('a first deploy, a short outage and one failed invocation page nobody', async () => {
  const drill = new Drill(template, 'Failing');
  drill.stack.inHandler = () => Promise.reject(new Error('connection refused'));
  drill.stack.fail(({ actor }) => actor === 'processor');
  await drill.stack.store(v(2));
  await drill.stays('quiet', 7);
  drill.stack.inHandler = () => undefined;
  await drill.stays('quiet', 30);
  expect(drill.stack.changed()).toEqual([2]);
  expect(drill.cloudwatch.sent.filter(({ state }) => state === 'ALARM')).toEqual([]);
});

test('the alarms about waiting are quiet during a pause, and do not go off just after it', async () => {
  const drill = new Drill(template, 'Backlog');
  const { stack } = drill;
  const of = (id, version) => v(version, { id, event_id: `${id}${version}` });
  stack.inHandler = ({ value }) => value.id === 'failing' && Promise.reject(new Error('connection refused'));
  await stack.deliver(of('failing', 2), of('gap', 2), of('gap', 4));
  await stack.pauseHandlers(DAY);
  let version = 2;
  drill.eachMinute = () => stack.store(v(version++));
  await drill.stays('quiet', 90);
  await carryOutResume(stack.operator);
  await drill.stays('quiet', 4);
  expect(drill.cloudwatch.sent.filter(({ state }) => state === 'ALARM')).toEqual([]);
  expect([drill.deadLetters, stack.head().version]).toEqual([[], version - 1]);

  await drill.stays('quiet', 10);
  expect(drill.cloudwatch.states).toMatchObject({ Failing: 'ALARM', OverdueGap: 'ALARM' });
});

test.each(cases(STREAM_DRILLS))('%s goes off and clears when %s', (alarm, _what, run) => runDrill(alarm, run));

describe('on the real receiver', () => {
  let dev;
  beforeAll(async () => {
    dev = await Dev.start();
  });

  test.each(cases(RECEIVER_DRILLS))('%s goes off and clears when %s', (alarm, _what, run) => runDrill(alarm, run, dev));
});
