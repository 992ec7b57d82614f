/** Joins lists that are each in order into one, reading no further in any of them than it must. */
export async function* merged<T>(
  lists: readonly AsyncIterable<T>[],
  compare: (a: T, b: T) => number,
): AsyncIterable<T> {
  const sources = await Promise.all(
    lists.map(async (list) => {
      const iterator = list[Symbol.asyncIterator]();
      return { iterator, front: await iterator.next() };
    }),
  );
  for (;;) {
    let first: (typeof sources)[number] | undefined;
    for (const source of sources) {
      if (!source.front.done && (!first || compare(source.front.value, first.front.value) < 0)) first = source;
    }
    if (!first) return;
    yield first.front.value;
    first.front = await first.iterator.next();
  }
}

/** The first batch has `firstSize` items, and each further one twice as many, up to `maxSize`. */
export async function* inBatches<T>(
  items: AsyncIterable<T> | Iterable<T>,
  maxSize: number,
  firstSize: number = maxSize,
): AsyncIterable<T[]> {
  let size = Math.min(firstSize, maxSize);
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
    size = Math.min(2 * size, maxSize);
  }
  if (batch.length > 0) yield batch;
}

/** Reads no further than the last item that it returns. */
export async function firstOf<T>(items: AsyncIterable<T>, limit: number): Promise<T[]> {
  const first: T[] = [];
  for await (const item of items) if (first.push(item) >= limit) break;
  return first;
}
