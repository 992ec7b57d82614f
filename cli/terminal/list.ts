// Prints a list of any length as a table, CSV or JSON. It reads on only when what it has printed has been taken.
import { stringifyExact } from '../../core/protocol/exact-json';
import { inBatches } from '../../core/queries/merge';
import { BYTE_ORDER_MARK, csvText } from './csv';
import { write } from './streams';
import { asText, columns, type OutputOptions, safe } from './terminal';

const BATCH = 100;

export interface ListOptions extends OutputOptions {
  readonly format?: 'table' | 'csv';
  readonly limit?: number;
}

export interface Listing<T> {
  readonly empty: string;
  readonly columns: readonly {
    /** Its heading in CSV, and the item's field unless there is a `value`. */
    readonly name: string;
    /** Its heading in the table. Without one it is only in CSV. */
    readonly heading?: string;
    value?(item: T): unknown;
  }[];
}

type Batches<T> = AsyncIterable<T[]>;

export async function printList<T>(
  options: ListOptions,
  items: AsyncIterable<T> | Iterable<T>,
  listing: Listing<T>,
): Promise<void> {
  const format = options.json ? asJson : { csv: asCsv, table: asTable }[options.format ?? 'table'];
  for await (const text of format(inBatches(items, BATCH), listing)) {
    // As after `| head`: nobody wants the rest, so it is not read.
    if (!(await write(process.stdout, text))) return;
  }
}

function cellsOf<T>(items: readonly T[], shown: Listing<T>['columns']): unknown[][] {
  return items.map((item) => shown.map(({ name, value }) => (value ? value(item) : item[name as keyof T])));
}

/** One item a line. A list that fails half way has no closing bracket, so it cannot be taken for the whole. */
async function* asJson<T>(batches: Batches<T>): AsyncIterable<string> {
  let isFirst = true;
  for await (const batch of batches) {
    const lines = batch.map((item) => `  ${safe(stringifyExact(item))}`);
    yield `${isFirst ? '[' : ','}\n${lines.join(',\n')}`;
    isFirst = false;
  }
  yield `${isFirst ? '[' : ''}\n]\n`;
}

async function* asCsv<T>(batches: Batches<T>, listing: Listing<T>): AsyncIterable<string> {
  let header = BYTE_ORDER_MARK + csvText([listing.columns.map(({ name }) => name)]);
  for await (const batch of batches) {
    yield header + csvText(cellsOf(batch, listing.columns));
    header = '';
  }
  yield header;
}

async function* asTable<T>(batches: Batches<T>, listing: Listing<T>): AsyncIterable<string> {
  const shown = listing.columns.filter(({ heading }) => heading);
  const widths: number[] = [];
  let header = [shown.map(({ heading }) => heading)];
  for await (const batch of batches) {
    yield asText(columns([...header, ...cellsOf(batch, shown)], widths));
    header = [];
  }
  if (header.length > 0) yield asText([listing.empty]);
}
