import './event.css';
import type { JSX } from 'preact';
import type { ShownEvent } from '../../../api';
import { ActionButton } from '../../actions/action-button';
import { useRead } from '../../data/use-read';
import { links, useQuery } from '../../links';
import { STATES, StateBadge, StatusBadge } from '../../parts/badge';
import { ButtonLink } from '../../parts/button';
import { Card, Facts } from '../../parts/card';
import { Id } from '../../parts/id';
import { PageHeader } from '../../parts/page-header';
import { Empty, Loaded } from '../../parts/states';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';
import { EVENT_ACTIONS } from '../events/event-actions';
import { keyOf } from '../events/event-table';
import { hasSubscription, resourceLink } from '../events/resource-link';
import { Body } from './body';
import { Changes } from './changes';
import { History } from './history';
import { Standing } from './standing';

export function EventScreen(): JSX.Element {
  const id = useQuery().get('id') ?? '';
  const reading = useRead('event', { id });
  const [first] = reading.data ?? [];
  const isUnknown = reading.data?.length === 0 || reading.error?.kind === 'not found';
  return (
    <>
      <PageHeader
        kind="Event"
        title={id}
        badge={first && <StateBadge event={first} />}
        actions={first && <Actions event={first} />}
      >
        {first && (
          <span class="clamp">
            <Text>{first.eventType}</Text>
          </span>
        )}
      </PageHeader>
      {isUnknown ? (
        <Empty
          icon="search"
          title="No event has this id"
          actions={<ButtonLink href={links.search(id)}>Search other kinds of id</ButtonLink>}
        >
          It has not arrived, or its delivery was refused. The Console's delivery log says which.
        </Empty>
      ) : (
        <Loaded reading={reading}>
          {(events) =>
            events.map((event, at) => (
              <div key={keyOf(event)} class="stack">
                {at > 0 && (
                  <div class="row other-content">
                    <h2>Other content under this id</h2>
                    <StateBadge event={event} />
                    {event.state !== first?.state && <Actions event={event} />}
                  </div>
                )}
                <Details event={event} copy={at > 0 ? ` of copy ${at + 1}` : ''} />
              </div>
            ))
          }
        </Loaded>
      )}
    </>
  );
}

function Actions({ event: { eventId, state, body, tries } }: { event: ShownEvent }): JSX.Element {
  // Only an event that is failing can be skipped, and that may be a held one too.
  const offered = EVENT_ACTIONS.filter(({ action, states }) =>
    action === 'skip' ? Boolean(tries) : body !== null && states.includes(state),
  );
  const needsAction = STATES[state].tone !== 'good' && STATES[state].tone !== 'neutral';
  return (
    <>
      {offered.map(({ action, label }, at) => (
        <ActionButton key={action} request={{ action, ids: [eventId] }} primary={needsAction && at === 0}>
          {label}
        </ActionButton>
      ))}
    </>
  );
}

/** A correlation id has no index, so its search starts near the event, and not at the newest of all. */
function dayAfter({ receivedAt }: ShownEvent): string | undefined {
  return receivedAt && new Date(Date.parse(receivedAt) + 86_400_000).toISOString();
}

/** `copy` tells apart the cards of several events under one id. */
function Details({ event, copy }: { event: ShownEvent; copy: string }): JSX.Element {
  const { eventId, resourceId, organizationId, deliveryId, correlationId } = event;
  return (
    <>
      <Standing event={event} />
      <div class="event-columns">
        <div class="stack">
          <Card title={`Details${copy}`}>
            <Facts
              facts={{
                Customer: organizationId && (
                  <Id value={organizationId} href={links.customer(organizationId)} label="customer id" />
                ),
                [hasSubscription(event) ? 'Subscription' : 'Resource']: resourceId && (
                  <Id value={resourceId} href={resourceLink(event, resourceId)} label="resource id" />
                ),
                Version: event.version,
                Status: event.status && <StatusBadge status={event.status} />,
                Plan: event.plan && (
                  <span class="clamp">
                    <Text>{event.plan}</Text>
                  </span>
                ),
                Member: event.member && <Id value={event.member} label="member id" />,
                Received: <Time at={event.receivedAt} exact />,
                'Event id': <Id value={eventId} label="event id" />,
                'Delivery id': deliveryId && <Id value={deliveryId} label="delivery id" />,
                'Correlation id': correlationId && (
                  <Id
                    value={correlationId}
                    href={links.events({ correlationId, until: dayAfter(event) })}
                    label="correlation id"
                  />
                ),
              }}
            />
          </Card>
          <Card title={`History${copy}`}>
            <History history={event.history} />
          </Card>
        </div>
        <div class="stack">
          {event.changed && <Changes {...event.changed} />}
          <Body title={`Body${copy}`} body={event.body} />
        </div>
      </div>
    </>
  );
}
