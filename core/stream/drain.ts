// The processor's loop: look, plan, perform. A crash at any point leaves a row due for the sweeper to ring.
import { isFinished, isRequest, isUnfinished } from '../store/inbox-row';
import { type Ring, ROLL_CALL } from '../store/ring';
import { look, type Snapshot } from './look';
import { perform } from './perform';
import { plan, type Step } from './plan';
import { canReconcile, type Processor, type Runner } from './processor';
import { publishOrExpire } from './publish';
import { ringAt } from './ring-at';
import { Overtaken } from './writes';

/** A further step starts only in this share of the time-out, so that every run has at least nine tenths of it. */
const TIME_FOR_STARTING = 1 / 20;

/** Handles one message. */
export async function drain(processor: Processor, { eventId, hint, hops = 0 }: Ring, deadline: number): Promise<void> {
  const { now, settings, forwarder } = processor;
  if (eventId === ROLL_CALL) return processor.control.set('reconciler', { exists: canReconcile(processor), at: now() });
  const runner: Runner = { ...processor, deadline, hops };
  const lastStart = now() + (deadline - now()) * TIME_FOR_STARTING;
  const row = hint ? undefined : await processor.inbox.get(eventId);
  const key = hint ?? row;
  if (!key) return;
  if (row && isFinished(row) && row.event !== undefined && (row.dueAt ?? Infinity) <= now())
    return publishOrExpire(processor, row);

  const policy = { ...settings, canReconcile: canReconcile(processor) };
  const topics = forwarder ? (['pauses', 'forwardingRotatedAt'] as const) : (['pauses'] as const);
  for (let steps = 0; ; steps++) {
    const snapshot = await look(processor, key, { eventId, topics, forOneStep: true });
    const { target, isTargetEntered } = snapshot;
    // The receiver may have died between the row and its entry.
    if (steps === 0 && !isTargetEntered && isUnfinished(target) && !isRequest(target))
      await processor.entries.add(target);
    const step = plan(snapshot, policy, now());
    if (step.do === 'nothing') return;
    if (step.do === 'wait') return ringAt(runner, step.row, step.until);
    if (steps > 0 && now() >= lastStart) return ringAt(runner, { ...key, ...target, eventId }, now());
    try {
      await perform(runner, snapshot, step);
      if (isLast(snapshot, step)) return;
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}

/** Saves a look in the common case. An event that has come meanwhile has a ring of its own. */
function isLast({ rows }: Snapshot, step: Step): boolean {
  const endsATurn = step.do === 'run' || step.do === 'supersede' || step.do === 'hold';
  return endsATurn && rows.every((row) => row === step.row || isFinished(row));
}
