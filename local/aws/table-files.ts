import db, { type Store, type Table } from 'dynalite/db/index.js';
import { UserError } from '../../core/errors';
import type { DataFolder } from '../data-folder';
import { indexesDiffer, keyOf } from './table-definitions';
import { rewriteIndexes } from './table-indexes';
import { asideName, renameTable } from './table-keys';

/** The folder's tables while dynalite is not serving them. */
interface TableFiles {
  /** Gives the tables that exist already the keys and indexes that are now wanted. Returns what the user should know. */
  align(wanted: readonly Table[]): Promise<string[]>;
  /** Lets dynalite start. */
  release(): Promise<void>;
}

/** Takes the lock on the folder's tables, and mends them if the last run was killed. */
export async function lockTables(folder: DataFolder): Promise<TableFiles> {
  const store = db.create({ path: folder.tables });
  await store.db.open().catch((error: Error & { cause?: Error & { code?: string } }) => {
    if (error.cause?.code !== 'LEVEL_LOCKED')
      throw new UserError(`Cannot open ${folder.tables}: ${error.cause?.message}`);
    throw new UserError(`Another gvhook dev is using ${folder.path}. Stop it, or pass --data with another folder.`);
  });
  // dynalite writes an item and its index entry separately. A kill in between would hide a due row from the sweeper.
  if (folder.lastDev())
    for await (const table of store.tableDb.createValueStream({})) await rewriteIndexes(store, table);
  return { align: (wanted) => align(store, wanted), release: () => store.db.close() };
}

async function align(store: Store, tables: readonly Table[]): Promise<string[]> {
  const stored = new Map<string, Table>();
  for await (const table of store.tableDb.createValueStream({})) stored.set(table.TableName, table);
  const notes: string[] = [];
  for (const wanted of tables) {
    const { TableName } = wanted;
    let table = stored.get(TableName);
    if (table && keyOf(table) !== keyOf(wanted)) {
      await renameTable(store, table, asideName(table));
      notes.push(
        `The key of ${TableName} was ${keyOf(table)} and is now ${keyOf(wanted)}, so the table is replaced. ` +
          `Its items are kept in ${asideName(table)}, and return if the key does.`,
      );
      table = undefined;
    }
    const earlier = stored.get(asideName(wanted));
    if (!table && earlier) table = await renameTable(store, earlier, TableName);
    if (table && indexesDiffer(table, wanted)) await rewriteIndexes(store, { ...table, ...wanted });
  }

  const names = tables.map(({ TableName }) => TableName);
  const added = names.filter((name) => !stored.has(name));
  const unused = [...stored.keys()].filter((name) => !names.includes(name));
  if (added.length > 0 && unused.length > 0) {
    notes.push(
      `These tables start empty: ${added.join(', ')}. The data folder keeps those of other stack names or construct ` +
        `ids, which return with those names: ${unused.join(', ')}.`,
    );
  }
  return notes;
}
