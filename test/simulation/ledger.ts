// Watches every write and every handler call, and throws when a promise is broken.
import { isFinished, RING_GRACE } from '../../core/store/inbox-row';

export const INDEX_LAG = 5000;

export class Ledger {
  readonly acknowledged = new Set<string>();
  readonly rows = new Map();
  readonly heads = new Map();
  /** Streams that an operator has moved, where the timing rules do not hold. */
  readonly operated = new Set<string>();
  readonly erased = new Map<string, Set<string>>();
  broken?: string;
  private readonly commits = new Map<string, number>();
  private readonly reacted = new Set<string>();
  private readonly changed = new Set<string>();
  private readonly tried = new Set<string>();
  private clock = 0;

  constructor(private readonly world) {}

  check(holds: unknown, promise: string) {
    if (!holds) this.broken ??= promise;
  }

  tick() {
    return ++this.clock;
  }

  private run(row) {
    return `${row.eventId} ${row.replays ?? 0}`;
  }

  /** Two overlapping deliveries may both run a handler. One that starts after the commit may not. */
  handlerCalled(kind: 'onChange' | 'on', context, invokedAt: number) {
    const row = this.rows.get(context.eventId);
    const committedAt = this.commits.get(this.run(row)) ?? Infinity;
    this.check(committedAt > (this.world.overlaps ? invokedAt : this.tick()), 'a handler ran after its commit');
    this.tried.add(context.eventId);
    if (kind === 'on' || this.world.overlaps || this.operated.has(row.stream)) return;
    this.check(row.version > (this.heads.get(row.stream)?.version ?? -1), 'onChange was given an old version');
    // Only a failure that was written down can be remembered.
    const ahead = [...this.rows.values()].find(
      (other) => other.stream === row.stream && other.version > row.version && other.retry,
    );
    this.check(!ahead, 'onChange went back from a version that it had seen');
  }

  handlerReturned(kind: 'onChange' | 'on', { eventId }) {
    (kind === 'on' ? this.reacted : this.changed).add(eventId);
  }

  rowWritten(row) {
    const before = this.rows.get(row.eventId);
    this.rows.set(row.eventId, row);
    this.check(isFinished(row) || row.dueAt !== undefined, 'an unfinished row is never due');
    // A death just after this mark cannot be told from a death in the handler, so it counts as a try.
    if (row.running === 'handler') this.tried.add(row.eventId);
    if (row.state === before?.state) return;
    const byOperator = row.history.at(-1).by !== undefined;
    if (before && isFinished(before)) this.check(byOperator, 'a finished event came back by itself');
    if (row.state === 'processed') this.check(this.commits.has(this.run(row)), 'processed without a commit');
    if (row.state === 'failed') this.check(this.tried.has(row.eventId), 'failed without a try');
    if (row.state === 'superseded' && !byOperator) {
      const lead = this.heads.get(row.stream).version - row.version;
      this.check(lead >= (row.eventType === 'gvhook.reconciled' ? 0 : 1), 'superseded by no later version');
    }
  }

  headWritten(head) {
    const before = this.heads.get(head.stream);
    this.heads.set(head.stream, head);
    this.check((head.version ?? -1) >= (before?.version ?? -1), 'a version went backwards');
    const marker = head.summary && JSON.parse(head.summary).marker;
    this.check(!this.erased.get(head.stream)?.has(marker), 'erased content came back');
    if (!head.lastCommit || head.lastCommit === before?.lastCommit) return;

    const row = this.rows.get(head.lastCommit.eventId);
    const run = this.run(head.lastCommit);
    this.check(!this.commits.has(run), 'an event was committed twice');
    this.commits.set(run, this.tick());
    this.check(
      this.reacted.has(row.eventId) || row.eventType === 'gvhook.reconciled',
      'committed without its reaction',
    );
    if (head.summary === before?.summary) return;
    this.check(this.changed.has(row.eventId) || head.offered > head.version, 'the state moved without onChange');
    if (before?.version !== undefined && head.version > before.version + 1) this.gapClosed(row, before.version);
  }

  private gapClosed(row, from: number) {
    const { settings, reconciles, queue, overlaps, scheduler } = this.world;
    if (this.operated.has(row.stream) || reconciles || this.heads.get(row.stream).coveredTo !== undefined) return;
    // A version that started the subscription, and failed, keeps its leave to run.
    if (row.retry || row.running) return;
    this.check(settings.onGap === 'apply', 'a gap was passed without leave');
    this.check(scheduler.now >= row.heldSince + settings.gapWindow, 'a gap was closed before its time');
    if (queue.dropped || overlaps) return;
    const inTime = row.heldSince + settings.gapWindow - RING_GRACE - INDEX_LAG;
    const skipped = [...this.rows.values()].filter(
      (other) => other.stream === row.stream && other.version > from && other.version < row.version,
    );
    this.check(
      !skipped.some((other) => other.receivedAt < inTime),
      'a gap was closed over a version that came in time',
    );
  }

  private unfinishedByStream() {
    const streams = new Map();
    for (const row of this.rows.values()) {
      if (!isFinished(row)) streams.set(row.stream, [...(streams.get(row.stream) ?? []), row]);
    }
    return [...streams].map(([stream, rows]) => ({
      stream,
      rows: rows.sort((a, b) => a.version - b.version || a.receivedAt - b.receivedAt),
      version: this.heads.get(stream)?.version,
    }));
  }

  /** Between invocations: were the queue lost now, the sweeper would still move each stream that can move. */
  checkNothingStalls() {
    if (this.world.overlaps) return;
    const soon = this.world.scheduler.now + RING_GRACE;
    for (const { stream, rows, version } of this.unfinishedByStream()) {
      if (this.operated.has(stream) || rows.some(({ state }) => state !== 'held') || rows[0].retry) continue;
      const canMove = version !== undefined && rows[0].version <= version + 1;
      this.check(!canMove || rows.some(({ dueAt }) => dueAt <= soon), 'a stream that can move is not due');
    }
  }

  /** Long after the last fault. */
  checkNothingIsStranded(waiting) {
    for (const eventId of this.acknowledged) this.check(this.rows.has(eventId), 'an acknowledged event is not stored');
    const { settings, reconciles, answers } = this.world;
    const holdsGaps = reconciles ? answers === 'never' : settings.onGap === 'hold';
    for (const { stream, rows, version } of this.unfinishedByStream()) {
      const [lowest] = rows;
      this.check(!rows.some(({ state }) => state === 'pending'), 'an event is still pending');
      if (stream.startsWith('notice')) {
        this.check(!rows.some(({ state }) => state === 'held'), 'a notice is held');
        continue;
      }
      const inGap = holdsGaps && (version === undefined ? reconciles : lowest.version > version + 1);
      const behindFailure = rows.some(({ state, version }) => state === 'failed' && version === lowest.version);
      this.check(behindFailure || inGap, 'an event is held for no reason');
      const items = new Set(waiting.map(({ eventId }) => eventId));
      this.check(
        rows.every(({ eventId }) => items.has(eventId)),
        'a waiting event has no place in its stream',
      );
    }
  }
}
