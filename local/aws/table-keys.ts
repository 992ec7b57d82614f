// A table's key cannot change, so CloudFormation replaces the table. Here the old one is kept under another name.
import { createHash } from 'node:crypto';
import type { Store, Table, Write } from 'dynalite/db/index.js';
import { keyOf } from './table-definitions';

/** Where a table is kept while the app wants another key. */
export function asideName(table: Table): string {
  const digest = createHash('sha256').update(keyOf(table)).digest('hex').slice(0, 8);
  return `${table.TableName.slice(0, 240)}.old-${digest}`;
}

/** Moves a table with its items and indexes, in one atomic write. */
export async function renameTable(store: Store, table: Table, TableName: string): Promise<Table> {
  const renamed = { ...table, TableName };
  const writes: Write[] = [
    { type: 'del', key: `table~${table.TableName}` },
    { type: 'put', key: `table~${TableName}`, value: renamed },
  ];
  for (const kind of ['item-', 'index-global~', 'index-local~']) {
    const prefix = `${kind}${table.TableName}~`;
    for await (const [key, value] of store.db.iterator({ gte: prefix, lt: `${prefix}\xff` }))
      writes.push({ type: 'del', key }, { type: 'put', key: `${kind}${TableName}~${key.slice(prefix.length)}`, value });
  }
  await store.db.batch(writes);
  return renamed;
}
