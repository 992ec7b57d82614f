// From a delivery until an app has read its state, as the sum of legs that are timed apart:
//   ours      receiver, to its last write                               + the client's answer
//   baseline  receiver, to its message + hop + processor, to its upsert + a read of that row
// A leg ends as soon as the next can begin, so neither side pays for what it does after that.
import { range } from '../test/support/processes';
import { median } from './harness';
import { deliveries, stretch } from './lambda';

/** Not measured: what SQS and Lambda's poller are assumed to take, from a sent message to its invocation. */
export const QUEUE_HOP = 20;

const WARM_EVENTS = 40;

const answerTo = (action) => (invocation) => invocation.calls.findLast((call) => call.action === action).answeredAt;

/** Where each leg ends, on the shared clock. The baseline's handler starts as soon as its upsert is answered. */
const ENDS = {
  stored: answerTo('PutItem'),
  queued: answerTo('SendMessage'),
  handler: ({ handler }) => handler.at,
  read: ({ answer }) => answer.at,
};

export function journeys(invoke, { receivers, processors, apps }, { coldRounds, warmRounds, warmUp, callTakes }) {
  /** The times to each of `ends` in one process. A cold leg counts from the start of that process. */
  async function timesOf(isCold, { bundle, events, status, memorySize = Infinity }, ends) {
    const options = { status, callTakes, warmUp: isCold ? 0 : warmUp };
    const { moments, invocations } = await invoke(bundle, events(isCold ? 1 : warmUp + WARM_EVENTS), options);
    return invocations.slice(options.warmUp).flatMap((each) => {
      const from = isCold ? moments.init : each.start;
      const more = (isCold ? from.wall : 0) + stretch(from, each.handler ?? each.answer, memorySize);
      return ends.map((end) => ({ end, time: ENDS[end](each) - from.at + more }));
    });
  }

  /** The median of each leg, by side and end. The processes take turns. */
  async function legsOf(isCold, runs) {
    const samples = { ours: {}, baseline: {} };
    for (const _ of range(0, isCold ? coldRounds : warmRounds)) {
      for (const [side, target, ends] of runs) {
        for (const { end, time } of await timesOf(isCold, target, ends))
          samples[side][end] = [...(samples[side][end] ?? []), time];
      }
    }
    const medians = (side) => Object.fromEntries(Object.entries(side).map(([end, times]) => [end, median(times)]));
    return { ours: medians(samples.ours), baseline: medians(samples.baseline) };
  }

  const nextVersions = (receiver) => ({ ...receiver, events: (count) => deliveries(count, { version: 3 }) });
  const functions = [
    ['ours', nextVersions(receivers.ours), ['stored', 'queued']],
    ['baseline', nextVersions(receivers.baseline), ['queued']],
    ['ours', processors.ours, ['handler']],
    ['baseline', processors.baseline, ['handler']],
  ];
  const reads = Object.entries(apps).map(([side, app]) => [side, app, ['read']]);
  const taken = {};
  const legs = async (name) => (taken[name] ??= await legsOf(name === 'cold', name === 'app' ? reads : functions));

  return {
    async toRead(start, hop) {
      const [{ ours, baseline }, app] = [await legs(start), await legs('app')];
      return {
        ours: ours.stored + app.ours.read,
        baseline: baseline.queued + hop + baseline.handler + app.baseline.read,
      };
    },
    async toHandler(start) {
      const { ours, baseline } = await legs(start);
      return { ours: ours.queued + ours.handler, baseline: baseline.queued + baseline.handler };
    },
    /** Those that were timed, as lines to print. */
    legs: () =>
      Object.entries(taken).flatMap(([name, sides]) =>
        Object.entries(sides).map(([side, times]) => {
          const shown = Object.entries(times).map(([end, time]) => `${end} ${time.toFixed(1)} ms`);
          return `Legs, ${name}, ${side}: ${shown.join(', ')}`;
        }),
      ),
  };
}
