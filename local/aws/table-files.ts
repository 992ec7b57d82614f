import { promisify } from 'node:util';
import db, { type Store } from 'dynalite/db/index.js';
import { UserError } from '../../core/errors';
import type { DataFolder } from '../data-folder';

/** Takes the lock on the folder's tables, and mends them if the last run was killed. Release it to start dynalite. */
export async function lockTables(folder: DataFolder): Promise<{ release(): Promise<void> }> {
  const store = db.create({ path: folder.tables });
  await store.db.open().catch((error: Error & { cause?: Error & { code?: string } }) => {
    if (error.cause?.code !== 'LEVEL_LOCKED')
      throw new UserError(`Cannot open ${folder.tables}: ${error.cause?.message}`);
    throw new UserError(`Another gvhook dev is using ${folder.path}. Stop it, or pass --data with another folder.`);
  });
  if (folder.lastDev()) await rebuildIndexes(store);
  return { release: () => store.db.close() };
}

/** dynalite writes an item and its index entry separately. A kill in between would hide a due row from the sweeper. */
async function rebuildIndexes(store: Store): Promise<void> {
  for await (const table of store.tableDb.createValueStream({})) {
    if (!table.GlobalSecondaryIndexes) continue;
    const prefix = `index-global~${table.TableName}~`;
    await store.db.clear({ gte: prefix, lt: `${prefix}\xff` });
    for await (const item of store.getItemDb(table.TableName).createValueStream({})) {
      await promisify(db.updateIndexes)(store, table, undefined, item);
    }
  }
}
