// Short lists of events that want an operator's attention, so that `doctor` finds them without reading every stream.
// A flag is written before what it announces and may outlive it, so a reader checks it against the stream or the row.
import type { EventFacts } from './inbox-row';
import { firstRows, queryRows, sortable, type Table } from './table';

export type FlagKind = 'unseen' | 'contradiction' | 'failing' | 'misfiled' | 'watch' | 'lapsed';

export interface Flag {
  readonly stream: string;
  readonly position: string;
  readonly at: number;
  readonly eventId: string;
  readonly resourceId: string;
  readonly version: number;
  /** In our own words, with nothing from the event. */
  readonly detail?: string;
  /** Of a watch, whose own time may lie before that. */
  readonly raisedAt?: number;
}

export class Flags {
  constructor(private readonly table: Table<Flag>) {}

  async raise(
    kind: FlagKind,
    { eventId, resourceId, version }: Pick<EventFacts, 'eventId' | 'resourceId' | 'version'>,
    at: number,
    more: Pick<Flag, 'detail' | 'raisedAt'> = {},
  ): Promise<void> {
    const key = { stream: `flags#${kind}`, position: `${sortable(at)}#${eventId}` };
    await this.table.replace(undefined, { ...key, at, eventId, resourceId, version, ...more });
  }

  /** Oldest first. */
  list(kind: FlagKind, since = 0, firstPage?: number): AsyncIterable<Flag> {
    return queryRows(this.table, { partition: `flags#${kind}`, between: [sortable(since), '~'] }, firstPage);
  }

  /** The oldest, as far as `time`. */
  upTo(kind: FlagKind, time: number, limit: number): Promise<Flag[]> {
    const between = [sortable(0), `${sortable(Math.max(time, 0))}~`] as const;
    return firstRows(this.table, { partition: `flags#${kind}`, between }, limit);
  }

  remove({ stream, position }: Flag): Promise<void> {
    return this.table.delete({ stream, position });
  }
}
