// An event may have 256 KiB, so a batch that is bounded only by its number of rows can fill the heap.
import { BATCH } from '../../store/table';

const MAX_CHARACTERS = 1_000_000;

/** A batch ends when it is full, or when the next item is of another `kind`. */
export async function* boundedBatches<T>(
  items: AsyncIterable<T> | Iterable<T>,
  charactersOf: (item: T) => number,
  kindOf: (item: T) => unknown = () => undefined,
): AsyncIterable<T[]> {
  let batch: T[] = [];
  let characters = 0;
  for await (const item of items) {
    const [first] = batch;
    if (
      first !== undefined &&
      (batch.length === BATCH || characters >= MAX_CHARACTERS || kindOf(first) !== kindOf(item))
    ) {
      yield batch;
      batch = [];
      characters = 0;
    }
    batch.push(item);
    characters += charactersOf(item);
  }
  if (batch.length > 0) yield batch;
}

/** Of the one field that can be large. */
export function contentLength({ event, summary }: { readonly event?: string; readonly summary?: string }): number {
  return (event ?? summary ?? '').length;
}
