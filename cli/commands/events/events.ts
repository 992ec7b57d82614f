import { UserError } from '../../../core/errors';
import { type EventDetails, eventDetails } from '../../../core/queries/event-details';
import type { EventFilter } from '../../../core/queries/event-filter';
import { listEvents, pageOfEvents } from '../../../core/queries/event-list';
import type { EventSummary } from '../../../core/queries/event-summary';
import { connect, type TargetOptions } from '../../connection/connect';
import { describeChange } from '../../terminal/changes';
import { type Listing, type ListOptions, printList } from '../../terminal/list';
import { columns, jsonLines, output, warn } from '../../terminal/terminal';

const SHOWN_AT_A_TERMINAL = 50;

const LISTING: Listing<EventSummary> = {
  empty: 'No events match.',
  columns: [
    { name: 'receivedAt', heading: 'RECEIVED' },
    { name: 'eventId', heading: 'EVENT' },
    { name: 'state', heading: 'STATE' },
    { name: 'eventType', heading: 'TYPE' },
    { name: 'resourceId', heading: 'RESOURCE' },
    { name: 'version', heading: 'VERSION' },
    { name: 'status', heading: 'STATUS' },
    { name: 'plan', heading: 'PLAN' },
    { name: 'member', heading: 'MEMBER' },
    { name: 'organizationId' },
    { name: 'deliveryId' },
    { name: 'correlationId' },
  ],
};

export async function list(options: TargetOptions & EventFilter & ListOptions): Promise<void> {
  const connection = await connect(options);
  const isForReading = process.stdout.isTTY && !options.json && options.format !== 'csv';
  if (!isForReading || options.limit !== undefined || options.deliveryId !== undefined) {
    return printList(options, listEvents(connection, options, options.limit), LISTING);
  }
  const { events, next } = await pageOfEvents(connection, options, SHOWN_AT_A_TERMINAL);
  await printList(options, events.toReversed(), LISTING);
  if (next) warn(`These are the newest ${events.length}. For more, add --limit N or --until TIME, or pipe the list.`);
}

export async function show(eventId: string, options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const [first, ...others] = await eventDetails(connection, eventId);
  if (!first)
    throw new UserError(`There is no event ${eventId}. Look for it with: gvhook events list ${connection.target}`);
  output(options, { ...first, alsoQuarantined: others.length > 0 ? others : undefined }, () => [
    ...describe(first),
    ...others.flatMap((other) => ['', 'The same id is in the quarantine:', ...describe(other)]),
  ]);
}

function describe({ history, event, changed, ...fields }: EventDetails): string[] {
  return [
    ...columns(Object.entries(fields).filter(([, value]) => value !== undefined)),
    '',
    ...columns(history.map(({ at, what, by }) => [at, what, by ? `by ${by}` : ''])),
    ...(changed?.fields.length
      ? [
          '',
          `${changed.applied ? 'Changed since' : 'Not applied: differs from'} version ${changed.sinceVersion}:`,
          ...changed.fields.map((each) => `  ${describeChange(each)}`),
        ]
      : []),
    ...(event === null ? [] : ['', ...jsonLines(event)]),
  ];
}
