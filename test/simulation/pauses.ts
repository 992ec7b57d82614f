// Checks that a pause stops all user code, and that its time counts against no event.
import { isUnfinished } from '../../core/store/inbox-row';
import type { Actor } from './actor';
import { INDEX_LAG } from './faulty-table';
import type { World } from './world';

export class Pauses {
  /** `pause` has returned, and nobody has resumed since. */
  holds = false;
  /** Each from when it was stored until when its end was asked for. */
  private readonly spans: { from: number; to?: number }[] = [];
  private isStored = false;
  private endedAt = 0;
  private resumes = 0;

  constructor(private readonly world: World) {}

  written({ current, past }) {
    if (current && !this.isStored) this.spans.push({ from: this.world.scheduler.now });
    this.isStored = Boolean(current);
    if (current) return;
    this.spans.at(-1).to = past.at(-1).to;
    this.endedAt = this.world.scheduler.now;
    this.holds = false;
    this.resumes++;
  }

  /** Returns what to call when `pause` has returned. */
  beginPause() {
    const { resumes, world } = this;
    return () => {
      if (resumes !== this.resumes) return;
      this.holds = true;
      world.scheduler.check(
        !world.ledger.isAnyUserCodeRunning(),
        'user code ran during a pause',
        'it is still running',
      );
    };
  }

  /** Returns what to call, with the ids that it has rung for, when `resume` has returned. */
  beginResume() {
    const { scheduler, ledger } = this.world;
    const isWaiting = (row) => isUnfinished(row) && row.state !== 'failed' && row.dueAt <= scheduler.now;
    const isIndexed = (row) => ledger.writtenAt.get(row.eventId) < scheduler.now - INDEX_LAG;
    const waiting = [...ledger.rows.values()].filter((row) => isWaiting(row) && isIndexed(row));
    return (rung: Set<string>) => {
      const left = waiting.find((row) => ledger.rows.get(row.eventId) === row && !rung.has(row.eventId));
      scheduler.check(!left, 'resume left an event to the sweeper', left?.eventId);
    };
  }

  userCodeStarted(stream: string) {
    this.world.scheduler.check(!this.holds, 'user code ran during a pause', stream);
  }

  failed({ eventId, retry, history }) {
    const { scheduler, settings } = this.world;
    const tried = this.unpausedSince(retry.since, history.at(-1).at);
    scheduler.check(tried >= settings.retryFor, 'an event failed before retryFor was up, pauses aside', eventId);
  }

  /** Returns what to call at its end. Only a throw or a time-out brings a message closer to the dead-letter queue. */
  beginInvocation(actor: Actor) {
    const { holds, resumes } = this;
    return () => {
      const wasPaused = holds && resumes === this.resumes;
      const isClean = actor.ending === 'returned' || actor.hasMetFault;
      this.world.scheduler.check(!wasPaused || isClean, 'a pause kept a message in the queue', actor.name);
    };
  }

  /** Whether any of the time from `start` until now was paused. */
  touches(start: number) {
    return this.isStored || this.endedAt >= start;
  }

  unpausedSince(start: number, end: number) {
    const overlap = ({ from, to = end }) => Math.max(Math.min(to, end) - Math.max(from, start), 0);
    return this.spans.reduce((left, span) => left - overlap(span), end - start);
  }
}
