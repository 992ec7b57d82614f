// dynalite cannot add an index to a table: it answers 200 and does nothing. So this works on its store.
import db, { type Index, type Store, type Table, type Write } from 'dynalite/db/index.js';

/**
 * Stores a table's description, and makes its indexes afresh from its items. It is one atomic write that touches no
 * item, so a kill leaves the table as it was or as it should be.
 */
export async function rewriteIndexes(store: Store, table: Table): Promise<void> {
  const { TableName } = table;
  const kinds = [
    [`index-global~${TableName}~`, table.GlobalSecondaryIndexes],
    [`index-local~${TableName}~`, table.LocalSecondaryIndexes],
  ] as const;
  const writes: Write[] = [{ type: 'put', key: `table~${TableName}`, value: active(table) }];
  for (const [prefix, indexes] of kinds) {
    for await (const key of store.db.keys({ gte: prefix, lt: `${prefix}\xff` })) writes.push({ type: 'del', key });
    if (!indexes) continue;
    for await (const item of store.getItemDb(TableName).createValueStream({})) {
      const fitting = indexes.filter((index) => fits(item, index, table));
      for (const entry of db.getIndexActions(fitting, undefined, item, table).puts) {
        writes.push({ type: 'put', key: `${prefix}${entry.index}~${entry.key}`, value: entry.item });
      }
    }
  }
  await store.db.batch(writes);
}

/** A table that was killed while it was being created would stay CREATING. */
function active(table: Table): Table {
  const GlobalSecondaryIndexes = table.GlobalSecondaryIndexes?.map((index) => ({ ...index, IndexStatus: 'ACTIVE' }));
  return { ...table, TableStatus: 'ACTIVE', GlobalSecondaryIndexes };
}

/** DynamoDB leaves an item out of an index when a key attribute is missing, empty, too long or of another type. */
function fits(item: object, { KeySchema }: Index, table: Table): boolean {
  return !db.traverseKey(table, KeySchema, (...attribute) => db.validateKeyPiece(item, ...attribute));
}

const { updateIndexes } = db;

/**
 * An item that is older than an index may have a key of another type. dynalite expects none, and would crash the process
 * when such an item is changed or deleted.
 */
export function tolerateMistypedKeys(): void {
  db.updateIndexes = (store, table, before, after, done) => {
    const withIndexesOf = (item: object = {}): Table => ({
      ...table,
      GlobalSecondaryIndexes: table.GlobalSecondaryIndexes?.filter((index) => fits(item, index, table)),
      LocalSecondaryIndexes: table.LocalSecondaryIndexes?.filter((index) => fits(item, index, table)),
    });
    if (!before || !hasMistypedKey(before, table)) return updateIndexes(store, table, before, after, done);
    updateIndexes(store, withIndexesOf(before), before, undefined, (error) =>
      error ? done(error) : updateIndexes(store, withIndexesOf(after ?? undefined), undefined, after, done),
    );
  };
}

function hasMistypedKey(item: object, { AttributeDefinitions }: Table): boolean {
  return AttributeDefinitions.some(({ AttributeName = '', AttributeType = '' }) => {
    const value = (item as Record<string, object | undefined>)[AttributeName];
    return value !== undefined && !(AttributeType in value);
  });
}
