// What `gvhook dev` does to a folder's tables, and the parts of DynamoDB that the store needs from the local engine.
import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { lockTables } from '../../local/aws/table-files';
import { DataFolder } from '../../local/data-folder';
import { withTables } from '../support/local-tables';
import { range, scratch } from '../support/processes';

const key = (partition, sort) => [
  { AttributeName: partition, KeyType: 'HASH' },
  ...(sort ? [{ AttributeName: sort, KeyType: 'RANGE' }] : []),
];
const index = (IndexName, KeySchema, ProjectionType = 'KEYS_ONLY') => ({
  IndexName,
  KeySchema,
  Projection: { ProjectionType },
});
const TableName = 'accounts';
const table = (types, GlobalSecondaryIndexes) => ({
  TableName,
  KeySchema: key('id'),
  AttributeDefinitions: Object.entries({ id: 'S', ...types }).map(([AttributeName, AttributeType]) => ({
    AttributeName,
    AttributeType,
  })),
  GlobalSecondaryIndexes,
});
const PLAIN = table({}, undefined);
const BY_PLAN = table({ plan: 'S', at: 'N' }, [index('byPlan', key('plan', 'at'))]);
const account = (id, at, plan = { S: 'pro' }) => ({ id: { S: id }, plan, at: { N: String(at) }, note: { S: 'n' } });

async function folderWith(definition, items) {
  const folder = new DataFolder(scratch());
  await withTables(folder.path, async (client) => {
    await client.create(definition);
    for (const Item of items) await client.putItem({ TableName, Item });
  });
  return folder;
}

async function start(folder, definition) {
  const files = await lockTables(folder);
  return files.align([definition]).finally(() => files.release());
}

const scan = (folder, IndexName) =>
  withTables(folder.path, async (client) => (await client.scan({ TableName, IndexName })).Items);
const ids = (items) => items.map(({ id }) => id.S).sort();

test('a new index is filled from the items, without those whose key is missing, empty, too long or of another type', async () => {
  const misfits = [{ N: '1' }, { NULL: true }, { S: '' }, { S: 'x'.repeat(2049) }].map((plan, at) =>
    account(`misfit${at}`, at, plan),
  );
  const items = [account('a', 1), { id: { S: 'bare' } }, ...misfits];
  const folder = await folderWith(PLAIN, items);
  await start(folder, BY_PLAN);
  expect(await scan(folder, 'byPlan')).toEqual([{ id: { S: 'a' }, plan: { S: 'pro' }, at: { N: '1' } }]);
  expect(ids(await scan(folder))).toEqual(ids(items));
});

test('an item that was left out for its type can still be updated, corrected and deleted', async () => {
  const folder = await folderWith(
    PLAIN,
    ['updated', 'corrected', 'deleted'].map((id) => account(id, 1, { N: '1' })),
  );
  await start(folder, BY_PLAN);
  await withTables(folder.path, async (client) => {
    const AttributeUpdates = { note: { Value: { S: 'changed' } } };
    await client.updateItem({ TableName, Key: { id: { S: 'updated' } }, AttributeUpdates });
    await client.putItem({ TableName, Item: account('corrected', 1) });
    await client.deleteItem({ TableName, Key: { id: { S: 'deleted' } } });
  });
  expect([ids(await scan(folder)), ids(await scan(folder, 'byPlan'))]).toEqual([
    ['corrected', 'updated'],
    ['corrected'],
  ]);
});

test('a changed index is made again, and one that is removed and added back keeps no stale entry', async () => {
  const folder = await folderWith(BY_PLAN, [account('a', 1), account('b', 2)]);
  await start(folder, table({ plan: 'S', at: 'N' }, [index('byPlan', key('plan', 'at'), 'ALL')]));
  expect(await scan(folder, 'byPlan')).toEqual([account('a', 1), account('b', 2)]);
  await start(folder, table({ plan: 'S', at: 'S' }, [index('byPlan', key('plan', 'at'), 'ALL')]));
  expect(await scan(folder, 'byPlan')).toEqual([]);

  await start(folder, BY_PLAN);
  await start(folder, PLAIN);
  await expect(scan(folder, 'byPlan')).rejects.toThrow('does not have the specified index');
  await withTables(folder.path, (client) => client.deleteItem({ TableName, Key: { id: { S: 'a' } } }));
  await start(folder, BY_PLAN);
  expect(ids(await scan(folder, 'byPlan'))).toEqual(['b']);
});

test('a table whose key has changed is set aside, and returns whole with that key', async () => {
  const folder = await folderWith(BY_PLAN, [account('a', 1)]);
  const numbered = table({ id: 'N' }, undefined);
  expect(await start(folder, numbered)).toEqual([expect.stringContaining('accounts was id (S) and is now id (N)')]);
  await withTables(folder.path, async (client) => {
    await client.create(numbered);
    await client.putItem({ TableName, Item: { id: { N: '7' } } });
  });
  await start(folder, BY_PLAN);
  expect([await scan(folder), ids(await scan(folder, 'byPlan'))]).toEqual([[account('a', 1)], ['a']]);
  await start(folder, numbered);
  expect(await scan(folder)).toEqual([{ id: { N: '7' } }]);
});

test('after a rename, the start says which tables are new and which it keeps', async () => {
  const folder = await folderWith(PLAIN, [account('a', 1)]);
  expect(await start(folder, { ...PLAIN, TableName: 'renamed' })).toEqual([
    expect.stringMatching(/start empty: renamed\..*: accounts\.$/),
  ]);
  expect([await start(folder, PLAIN), await scan(folder)]).toEqual([[], [account('a', 1)]]);
});

test('a kill at any point of the write leaves the old table, and the next start finishes the job', async () => {
  const items = range(0, 40).map((at) => ({ ...account(`account${at}`, at), note: { S: 'n'.repeat(3000) } }));
  const wanted = table({ plan: 'S', at: 'N' }, [index('byPlan', key('plan', 'at'), 'ALL')]);
  const whole = await folderWith(PLAIN, items);
  await start(whole, wanted);
  // All that this start wrote is in LevelDB's log. A kill leaves some first part of it.
  const log = readdirSync(whole.tables).find((name) => name.endsWith('.log'));
  const { size } = statSync(join(whole.tables, log));
  for (const length of [0, 20, 32_768, Math.floor(size / 2), size - 1]) {
    const killed = new DataFolder(scratch());
    cpSync(whole.tables, killed.tables, { recursive: true });
    truncateSync(join(killed.tables, log), length);
    await expect(scan(killed, 'byPlan')).rejects.toThrow('does not have the specified index');
    await start(killed, wanted);
    expect([ids(await scan(killed)), ids(await scan(killed, 'byPlan'))]).toEqual([ids(items), ids(items)]);
  }
});

test('an added index pages through BETWEEN in both directions, ties included, and its keys can be read in a batch', async () => {
  const times = [0, 9, 10, 10, 10, 99, 100, 100, 1_798_882_097_058, 1_798_882_097_059];
  const folder = await folderWith(PLAIN, [
    ...times.map((at, id) => account(`account${id}`, at)),
    account('other', 10, { S: 'pro2' }),
  ]);
  await start(folder, BY_PLAN);
  await withTables(folder.path, async (client) => {
    for (const ScanIndexForward of [true, false]) {
      const found = [];
      let ExclusiveStartKey;
      do {
        const page = await client.query({
          TableName,
          IndexName: 'byPlan',
          KeyConditionExpression: '#plan = :plan AND #at BETWEEN :from AND :to',
          ExpressionAttributeNames: { '#plan': 'plan', '#at': 'at' },
          ExpressionAttributeValues: { ':plan': { S: 'pro' }, ':from': { N: '10' }, ':to': { N: '1798882097058' } },
          Limit: 2,
          ScanIndexForward,
          ExclusiveStartKey,
        });
        found.push(...page.Items);
        ExclusiveStartKey = page.LastEvaluatedKey;
      } while (ExclusiveStartKey);
      const expected = times.slice(2, -1);
      expect(found.map(({ at }) => Number(at.N))).toEqual(ScanIndexForward ? expected : expected.reverse());

      const Keys = [...found.map(({ id }) => ({ id })), { id: { S: 'absent' } }];
      const { Responses } = await client.batchGetItem({
        RequestItems: { [TableName]: { Keys, ConsistentRead: true } },
      });
      expect(ids(Responses[TableName].filter(({ note }) => note))).toEqual(range(2, 7).map((id) => `account${id}`));
    }
  });
});
