import db, { type Store, type Table } from 'dynalite/db/index.js';
import { UserError } from '../../core/errors';
import type { DataFolder } from '../data-folder';
import { indexesDiffer } from './table-definitions';
import { rewriteIndexes } from './table-indexes';

/** The folder's tables while dynalite is not serving them. */
export interface TableFiles {
  /** Gives the tables that exist already the indexes that are now wanted. */
  alignIndexes(wanted: readonly Table[]): Promise<void>;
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
  return { alignIndexes: (wanted) => alignIndexes(store, wanted), release: () => store.db.close() };
}

async function alignIndexes(store: Store, tables: readonly Table[]): Promise<void> {
  for await (const stored of store.tableDb.createValueStream({})) {
    const wanted = tables.find(({ TableName }) => TableName === stored.TableName);
    if (wanted && indexesDiffer(stored, wanted)) await rewriteIndexes(store, { ...stored, ...wanted });
  }
}
