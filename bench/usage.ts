// Counts calls, and DynamoDB's units by AWS's rules for item sizes, from the writes that go through the proxy.
const bytes = (text) => Buffer.byteLength(text);

function valueSize(value) {
  if (value.S !== undefined) return bytes(value.S);
  if (value.N !== undefined) return 1 + Math.ceil(value.N.replace(/\D/g, '').length / 2);
  if (value.L) return 3 + value.L.reduce((sum, each) => sum + 1 + valueSize(each), 0);
  return value.M ? 3 + Object.keys(value.M).length + itemSize(value.M) : 1;
}

const itemSize = (item) => Object.entries(item).reduce((sum, [name, value]) => sum + bytes(name) + valueSize(value), 0);
const keyOf = (table, item) => [table, ...['id', 'eventId', 'stream', 'position'].map((name) => item[name]?.S)];

export class Usage {
  calls = {};
  writeUnits = 0;
  readUnits = 0;
  private items = new Map();

  count({ caller, action, input }) {
    // The sweeper runs every second here and every minute on AWS, so it belongs to the idle cost.
    if (caller.includes('Sweeper')) return;
    this.calls[action] = (this.calls[action] ?? 0) + 1;
    // Every read is consistent and under 4 KB.
    if (/GetItem|Query/.test(action)) this.readUnits++;
    if (action.endsWith('DeleteItem')) this.writeUnits++;
    if (!action.endsWith('PutItem')) return;

    const { TableName, Item, ExpressionAttributeValues } = input;
    const key = String(TableName.includes('Inbox') ? Item.eventId.S : keyOf(TableName, Item));
    const before = this.items.get(key);
    const after = { size: itemSize(Item), indexKey: Item.dueShard && Item.dueShard.S + Item.dueAt.N };
    // A failed condition costs the write, and touches no index.
    this.writeUnits += Math.ceil(Math.max(after.size, before?.size ?? 0) / 1024);
    if (before && !ExpressionAttributeValues[':previous']) return;
    if (before?.indexKey !== after.indexKey)
      this.writeUnits += Number(Boolean(before?.indexKey)) + Number(Boolean(after.indexKey));
    this.items.set(key, after);
  }

  per(events) {
    const calls = Object.fromEntries(Object.entries(this.calls).map(([action, count]) => [action, count / events]));
    return { calls, writeUnits: this.writeUnits / events, readUnits: this.readUnits / events };
  }
}
