// What is true of the whole receiver: one row for each topic, in one partition of the subscriptions table.
import type { ProcessorSettings } from '../settings';
import { type Cursor, change, firstRows, type Table } from './table';

const PARTITION = 'control';

/** How far the sweeper is with core/migrations/backfill.ts. */
export interface Backfill {
  readonly stage: 'inbox' | 'quarantine' | 'indexes' | 'done';
  readonly cursor?: Cursor;
  readonly rowsRead: number;
}

/** The `retention` that the sweeper last saw, and whether it has reached the events that had finished by then. */
export interface RetentionChange {
  readonly retention?: number;
  /** The last `retention` that was applied. It holds for those events until this one is. */
  readonly before?: number;
  readonly seenAt: number;
  readonly applied: boolean;
  readonly cursor?: Cursor;
}

export interface Pause {
  readonly from: number;
  readonly by: string;
  readonly alarmAt: number;
  /** Set while a restore is unfinished. It says what the restore does to the pause at its end. */
  readonly restore?: 'ends the pause' | 'keeps the pause';
}

export interface Pauses {
  readonly current?: Pause;
  readonly past: readonly { readonly from: number; readonly to: number }[];
}

/** From when the watch has been on, and how far the sweeper is with the states that were stored before. */
export interface LapseWatch {
  readonly since: number;
  readonly coversAll: boolean;
  readonly cursor?: Cursor;
}

export interface ControlState {
  /** The deployed props that the client needs. The sweeper keeps them here, so that an app's config never goes stale. */
  readonly policy?: Pick<ProcessorSettings, 'lapseWindow' | 'reconcileEvery' | 'activeStatuses'>;
  /** Whether there is anybody to ask, which only the processor knows, and when it last said so. */
  readonly reconciler?: { readonly exists: boolean; readonly at: number };
  readonly pauses?: Pauses;
  readonly lapseWatch?: LapseWatch;
  /** Tells a warm processor to read the forwarding key again. */
  readonly forwardingRotatedAt?: number;
  readonly lastSweepAt?: number;
  /** The first sweep under `quietFor`. Silence before it does not count. */
  readonly quietWatchSince?: number;
  readonly backfill?: Backfill;
  readonly retention?: RetentionChange;
}

export type Topic = keyof ControlState;

export interface ControlRow {
  readonly stream: typeof PARTITION;
  readonly position: Topic;
  readonly value: ControlState[Topic];
}

export function controlKey(position: Topic): Omit<ControlRow, 'value'> {
  return { stream: PARTITION, position };
}

export function controlState(rows: readonly ControlRow[]): ControlState {
  return Object.fromEntries(rows.map(({ position, value }) => [position, value]));
}

export class Control {
  constructor(private readonly table: Table<ControlRow>) {}

  async read(): Promise<ControlState> {
    return controlState(await firstRows(this.table, { partition: PARTITION }, Infinity));
  }

  async readOne<Name extends Topic>(topic: Name): Promise<ControlState[Name]> {
    return controlState(await this.table.getMany([controlKey(topic)]))[topic];
  }

  async set<Name extends Topic>(topic: Name, value: ControlState[Name]): Promise<void> {
    const key = controlKey(topic);
    // A query, since that is the one read that every role has.
    const query = { partition: PARTITION, between: [topic, topic] } as const;
    for (;;) {
      const [stored] = await firstRows(this.table, query, 1);
      if (await this.table.replace(stored, { ...key, value })) return;
    }
  }

  /** An edit of undefined writes nothing. */
  async changePauses(edit: (pauses?: Pauses) => Pauses | undefined): Promise<void> {
    const key = controlKey('pauses');
    await change(this.table, key, (row) => {
      const value = edit(row?.value as Pauses | undefined);
      return value && { ...key, value };
    });
  }
}
