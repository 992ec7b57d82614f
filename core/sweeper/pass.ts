// A pass over a whole table, which the sweeper makes a page at a time. Its place is stored after each page.
import pMap from 'p-map';

export const PASS_PAGE = 250;

/** No call may still be running when the handler returns, so a failure waits for the others. */
export async function forEachRow<Row>(rows: readonly Row[], work: (row: Row) => Promise<unknown>): Promise<void> {
  await pMap(rows, work, { concurrency: 16, stopOnError: false }).catch(({ errors }: AggregateError) => {
    throw errors[0];
  });
}
