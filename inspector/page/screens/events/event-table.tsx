import './event-table.css';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { count } from '../../../../core/count';
import type { EventSummary } from '../../../../core/queries/event-summary';
import { links } from '../../links';
import { isRetrying, StateBadge } from '../../parts/badge';
import { type Column, Table } from '../../parts/table';
import { Text, visible } from '../../parts/text';
import { Time } from '../../parts/time';
import { resourceLink } from './resource-link';

/** One id can be in the inbox and, several times, in the quarantine. */
export function keyOf({ eventId, deliveryId, receivedAt }: EventSummary): string {
  return `${receivedAt} ${deliveryId} ${eventId}`;
}

function IdLink({ id, href }: { id: string; href: string }): JSX.Element {
  return (
    <Link href={href} class="side-link mono truncate" title={visible(id)}>
      <Text>{id}</Text>
    </Link>
  );
}

const COLUMNS: readonly Column<EventSummary>[] = [
  {
    name: 'State',
    class: 'col-state',
    cell: (event) => (
      <>
        <StateBadge event={event} />{' '}
        {isRetrying(event) && <span class="detail muted tries">{count(event.tries ?? 0, 'failure')}</span>}
      </>
    ),
  },
  {
    name: 'Event',
    class: 'col-event',
    cell: ({ eventId, eventType }) => (
      <Link href={links.event(eventId)} class="event-link">
        <span class="truncate">
          <Text>{eventType}</Text>
        </span>{' '}
        <span class="mono muted truncate">
          <Text>{eventId}</Text>
        </span>
      </Link>
    ),
  },
  {
    name: 'Subscription or member',
    class: 'col-resource',
    cell: (event) => (
      <>
        {event.resourceId && <IdLink id={event.resourceId} href={resourceLink(event, event.resourceId)} />}
        <span class="detail muted truncate">
          <Text>
            {[event.version !== undefined && `v${event.version}`, event.status, event.plan].filter(Boolean).join(' · ')}
          </Text>
        </span>
      </>
    ),
  },
  {
    name: 'Customer',
    class: 'col-customer',
    cell: ({ organizationId: id }) => id && <IdLink id={id} href={links.customer(id)} />,
  },
  { name: 'Received', class: 'col-time', cell: ({ receivedAt }) => <Time at={receivedAt} /> },
];

interface Selection {
  readonly keys: readonly string[];
  set(keys: readonly string[]): void;
}

function checkboxes(events: readonly EventSummary[], { keys, set }: Selection): Column<EventSummary> {
  const hasAll = keys.length === events.length;
  return {
    name: 'Select',
    class: 'col-select',
    header: (
      <label>
        <span class="visually-hidden">Select all on this page</span>
        <input
          type="checkbox"
          checked={hasAll}
          indeterminate={keys.length > 0 && !hasAll}
          onChange={() => set(hasAll ? [] : events.map(keyOf))}
        />
      </label>
    ),
    cell: (event) => {
      const key = keyOf(event);
      return (
        <label>
          <input
            type="checkbox"
            aria-label={`Select ${visible(event.eventId)}`}
            checked={keys.includes(key)}
            onChange={() => set(keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key])}
          />
        </label>
      );
    },
  };
}

export function EventTable(props: { events: readonly EventSummary[]; selection?: Selection }): JSX.Element {
  const { events, selection } = props;
  const columns = selection ? [checkboxes(events, selection), ...COLUMNS] : COLUMNS;
  return <Table label="Events" class="event-table" columns={columns} rows={events} rowKey={keyOf} />;
}
