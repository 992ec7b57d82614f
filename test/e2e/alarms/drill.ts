// One alarm, watched minute by minute, over the streams in memory. Lambda and SQS are modelled from the template.
import { parseArgs } from 'node:util';
import { release } from '../../../core/operations/release';
import { replay } from '../../../core/operations/replay';
import { skip } from '../../../core/operations/skip';
import { CloudWatch } from '../../support/cloudwatch';
import { MemoryStack, MINUTE } from '../../support/memory-stack';
import { runbookCommand } from '../../support/runbook';
import { ofType } from '../../support/stacks';

export class Drill {
  stack;
  cloudwatch;
  sweeps = true;
  deadLetters = [];
  /** Runs at the start of each minute. */
  eachMinute = async () => {};
  private queue;
  /** Messages whose invocation failed: `{ eventId, receives, visibleAt }`. */
  private inFlight = [];

  constructor(
    readonly template,
    readonly alarm,
  ) {
    const { Environment } = ofType(template, 'Lambda::Function').find(({ id }) => id.startsWith('WebhooksSweeper'));
    this.stack = new MemoryStack(JSON.parse(Environment.Variables.GVHOOK_SETTINGS));
    this.cloudwatch = new CloudWatch(template);
    this.queue = ofType(template, 'SQS::Queue').find(({ RedrivePolicy }) => RedrivePolicy);
  }

  get state() {
    return this.cloudwatch.states[this.alarm];
  }

  /** The alarm must not go off before `earliest` minutes from now, and must have by `latest`. */
  async fires(earliest, latest) {
    await this.stays('quiet', earliest - 1);
    await this.reaches('ALARM', latest - earliest + 1);
    expect(this.cloudwatch.sent).toContainEqual({ alarm: this.alarm, state: 'ALARM' });
  }

  clears(within) {
    return this.reaches('OK', within);
  }

  async stays(state, minutes) {
    for (let passed = 1; passed <= minutes; passed++) {
      await this.minute();
      expect([passed, this.state === 'ALARM' ? 'ALARM' : 'quiet']).toEqual([passed, state]);
    }
  }

  /** Carries out the `events` command that the runbook gives, through the operation that the command calls. */
  async runbook(section, start, values = {}) {
    const options = { state: { type: 'string' }, subscription: { type: 'string' } } as const;
    const parsed = parseArgs({ args: runbookCommand(section, start, values), options, allowPositionals: true });
    const [, action, ...ids] = parsed.positionals;
    const filter = { state: parsed.values.state?.split(','), subscription: parsed.values.subscription };
    const { refused } = await this.stack.act({ replay, release, skip }[action], ids.length > 0 ? ids : filter);
    expect(refused).toEqual({});
  }

  private async reaches(state, within) {
    for (let passed = 0; passed < within && this.state !== state; passed++) await this.minute();
    expect(this.state).toBe(state);
  }

  private async minute() {
    const { stack, cloudwatch } = this;
    await this.eachMinute();
    stack.time += MINUTE;
    if (this.sweeps) await stack.sweep();
    await this.poll();
    cloudwatch.put('ApproximateNumberOfMessagesVisible of WebhooksDeadLetters', this.deadLetters.length);
    cloudwatch.read(stack.logs.splice(0));
    cloudwatch.endMinute();
  }

  /** A failed message keeps the event's later ones waiting until it comes back, as its FIFO group does. */
  private async poll() {
    const { stack } = this;
    const back = this.inFlight.filter(({ visibleAt }) => visibleAt <= stack.time);
    this.inFlight = this.inFlight.filter((message) => !back.includes(message));
    for (const message of [...back, ...stack.queue.splice(0).map((eventId) => ({ eventId, receives: 0 }))]) {
      if (this.inFlight.some(({ eventId }) => eventId === message.eventId)) stack.queue.push(message.eventId);
      else if (message.receives === this.queue.RedrivePolicy.maxReceiveCount) this.deadLetters.push(message);
      else await this.invoke(message);
    }
  }

  private async invoke({ eventId, receives }) {
    const killed = new Promise((_, reject) => {
      this.kill = () => new Promise(() => reject(new Error('killed')));
    });
    try {
      await Promise.race([this.stack.handle(eventId), killed]);
    } catch {
      this.cloudwatch.put('Errors of WebhooksProcessor', 1);
      const visibleAt = this.stack.time + this.queue.VisibilityTimeout * 1000;
      this.inFlight.push({ eventId, receives: receives + 1, visibleAt });
    }
  }

  /** Ends the running invocation. A handler that returns this never comes back. */
  kill = () => undefined;
}
