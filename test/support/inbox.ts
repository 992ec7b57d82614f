import { until } from './processes';

/** Waits until the event's row in the inbox passes `holds`. A log line may come before its write, or die with its process. */
export function untilRow(dev, { event_id }, holds) {
  const input = { TableName: dev.tableName('inbox'), Key: { eventId: { S: event_id } }, ConsistentRead: true };
  return until(async () => {
    const { Item } = await dev.engine('DynamoDB_20120810.GetItem', input);
    return Item && holds(Item);
  });
}

export const untilState = (dev, sample, state) => untilRow(dev, sample, (row) => row.state.S === state);
