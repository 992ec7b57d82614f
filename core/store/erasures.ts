// When each customer was last erased, so that `restore` does not bring their content back from an earlier copy.
import { change, queryRows, type Table } from './table';

const PARTITION = 'erasures';

export interface Erasure {
  readonly organizationId: string;
  /** Content that had reached us by this time is erased. */
  readonly at: number;
  readonly by: string;
}

interface ErasureRow {
  readonly stream: typeof PARTITION;
  readonly position: string;
  /** Nested, so that the row stays out of the index by organization. */
  readonly erasure: Erasure;
}

export class Erasures {
  constructor(private readonly table: Table<ErasureRow>) {}

  /** A customer's latest erasure covers the earlier ones, so only that is kept. */
  async record(erasure: Erasure): Promise<void> {
    const key = keyOf(erasure.organizationId);
    await change(this.table, key, (row) => (row && row.erasure.at >= erasure.at ? undefined : { ...key, erasure }));
  }

  async get(organizationId: string): Promise<Erasure | undefined> {
    return (await this.table.get(keyOf(organizationId)))?.erasure;
  }

  async *list(): AsyncIterable<Erasure> {
    for await (const { erasure } of queryRows(this.table, { partition: PARTITION })) yield erasure;
  }
}

function keyOf(organizationId: string): Pick<ErasureRow, 'stream' | 'position'> {
  return { stream: PARTITION, position: `organization#${organizationId}` };
}
