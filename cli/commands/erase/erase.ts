import { type Eraser, eraseEvent, eraseQuarantined, eraseStream } from '../../../core/operations/erase';
import { isHead } from '../../../core/store/subscriptions';
import { connect, operatorName, type TargetOptions } from '../../connection/connect';
import { collect, mapWithProgress } from '../../terminal/progress';
import { agree, type ConfirmOptions, count, output } from '../../terminal/terminal';

export async function erase(
  options: TargetOptions & ConfirmOptions & { readonly organization: string },
): Promise<void> {
  const connection = await connect(options);
  const { inbox, subscriptions, quarantine } = connection;
  const { organization } = options;
  const events = await collect('Reading the inbox', inbox.scan(), ({ organizationId, event, eventId, stream }) => {
    return organizationId === organization && event !== undefined && { eventId, stream };
  });
  const summaries = await collect('Reading the subscriptions', subscriptions.scan(), (row) => {
    return isHead(row) && row.organizationId === organization && row.summary !== undefined && row.stream;
  });
  const refused = await collect('Reading the quarantine', quarantine.scan(), (row) => {
    return row.organizationId === organization && row.event !== undefined && { ...row, event: undefined };
  });

  const counts = { events: events.length, subscriptions: summaries.length, quarantined: refused.length };
  const result = { organization, dryRun: Boolean(options.dryRun), ...counts };
  if (Object.values(counts).every((number) => number === 0)) {
    return output(options, result, () => [`Nothing is stored for ${organization}.`]);
  }
  const what = `${count(counts.events, 'event')}, ${count(counts.subscriptions, 'subscription')} and ${count(counts.quarantined, 'quarantined event')}`;
  const plan = [
    `This will erase, for good, the content of ${what} of ${organization}.`,
    'Events that have not run yet never will.',
  ];
  if (!(await agree(options, plan))) return output(options, result, () => []);

  const eraser: Eraser = { inbox, subscriptions, quarantine, by: await operatorName(connection), now: Date.now };
  const streams = new Set([...summaries, ...events.map(({ stream }) => stream)]);
  await mapWithProgress('Erasing events', events, ({ eventId }) => eraseEvent(eraser, eventId));
  await mapWithProgress('Erasing subscriptions', [...streams], (stream) => eraseStream(eraser, stream));
  await mapWithProgress('Erasing the quarantine', refused, (row) => eraseQuarantined(eraser, row));
  output(options, result, () => [`Erased ${what}.`]);
}
