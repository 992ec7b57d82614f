// Counts calls, and DynamoDB's units by AWS's rules for item sizes, from the writes that go through the proxy.
import { ORGANIZATION_INDEX } from '../core/store/entries';
import { DUE_INDEX, TIME_INDEX } from '../core/store/inbox';
import { STATE_INDEX } from '../core/store/quarantine';

const INDEXES = { Inbox: [DUE_INDEX, TIME_INDEX], Subscriptions: [ORGANIZATION_INDEX], Quarantine: [STATE_INDEX] };

const bytes = (text) => Buffer.byteLength(text);

function valueSize(value) {
  if (value.S !== undefined) return bytes(value.S);
  if (value.N !== undefined) return 1 + Math.ceil(value.N.replace(/\D/g, '').length / 2);
  if (value.L) return 3 + value.L.reduce((sum, each) => sum + 1 + valueSize(each), 0);
  return value.M ? 3 + Object.keys(value.M).length + itemSize(value.M) : 1;
}

const itemSize = (item) => Object.entries(item).reduce((sum, [name, value]) => sum + bytes(name) + valueSize(value), 0);
const keyOf = (table, item) => [table, ...['id', 'eventId', 'stream', 'position'].map((name) => item[name]?.S)];

/** One unit to enter an index, one to leave it, and one to change what it holds. No index item here reaches 1 KB. */
function indexUnits({ partitionKey, sortKey, projected }, before, after) {
  const [was, is] = [before, after].map((item) => Boolean(item?.[partitionKey] && item[sortKey]));
  const differ = (names) => names.some((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  if (!was || !is || differ([partitionKey, sortKey])) return Number(was) + Number(is);
  return Number(differ(projected));
}

/** Of one reply to a query or a batch: a unit for each 4 KB, or half of one from an index. */
export function readUnitsOf(input, { Items, Responses }) {
  const units = (size) => Math.max(Math.ceil(size / 4096), 1);
  if (Items) return units(Items.reduce((sum, item) => sum + itemSize(item), 0)) * (input.IndexName ? 0.5 : 1);
  const [found] = Object.values(Responses);
  const missing = Object.values(input.RequestItems)[0].Keys.length - found.length;
  return found.reduce((sum, item) => sum + units(itemSize(item)), missing);
}

export class Usage {
  calls = {};
  writeUnits = 0;
  readUnits = 0;
  private items = new Map();

  /** The sweeper runs every second here and every minute on AWS, so its calls are counted apart from the events'. */
  constructor(private readonly ofSweeper = false) {}

  count({ caller, action, input }) {
    if (caller.includes('Sweeper') !== this.ofSweeper) return;
    this.calls[action] = (this.calls[action] ?? 0) + 1;
    // Every read is under 4 KB. That of an index is not consistent, which halves its cost.
    if (/:(GetItem|Query)/.test(action)) this.readUnits += input.IndexName ? 0.5 : 1;
    if (action.endsWith('BatchGetItem')) this.readUnits += Object.values(input.RequestItems)[0].Keys.length;
    if (action.endsWith('DeleteItem')) this.writeUnits++;
    if (!action.endsWith('PutItem')) return;

    const { TableName, Item, ExpressionAttributeValues } = input;
    const key = String(TableName.includes('Inbox') ? Item.eventId.S : keyOf(TableName, Item));
    const before = this.items.get(key);
    // A failed condition costs the write, and touches no index.
    this.writeUnits += Math.ceil(Math.max(itemSize(Item), itemSize(before ?? {})) / 1024);
    if (before && !ExpressionAttributeValues[':previous']) return;
    const [, indexes = []] = Object.entries(INDEXES).find(([table]) => TableName.includes(table)) ?? [];
    for (const index of indexes) this.writeUnits += indexUnits(index, before, Item);
    this.items.set(key, Item);
  }

  per(events) {
    const calls = Object.fromEntries(Object.entries(this.calls).map(([action, count]) => [action, count / events]));
    return { calls, writeUnits: this.writeUnits / events, readUnits: this.readUnits / events };
  }
}
