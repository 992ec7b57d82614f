import './customer.css';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { count } from '../../../../core/count';
import type { Customer, Latest } from '../../../../core/queries/customer';
import type { VersionLine } from '../../../../core/queries/version-line';
import { ActionButton } from '../../actions/action-button';
import { ActionsForAllSubscriptions } from '../../actions/all-subscriptions';
import { useRead } from '../../data/use-read';
import { links, useQuery } from '../../links';
import { StateBadge } from '../../parts/badge';
import { ButtonLink } from '../../parts/button';
import { Card } from '../../parts/card';
import { PageHeader } from '../../parts/page-header';
import { Loaded, Notice } from '../../parts/states';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';
import { Verdict } from '../../version-line/verdict';
import { StoredStatus, StoredTerms, SubscriptionActions, Versions } from '../../version-line/version-line';

export function CustomerScreen(): JSX.Element {
  const id = useQuery().get('id') ?? '';
  const reading = useRead('customer', { id });
  const actions = (
    <>
      {(reading.data?.subscriptions.length ?? 0) > 1 && <ActionsForAllSubscriptions organization={id} />}
      <ButtonLink icon="list" href={links.events({ organization: id })}>
        All events
      </ButtonLink>
    </>
  );
  return (
    <>
      <PageHeader kind="Customer" title={id || 'No id'} actions={actions} />
      <Loaded reading={reading}>{(customer) => <Record customer={customer} />}</Loaded>
    </>
  );
}

function Record({ customer }: { customer: Customer }): JSX.Element {
  const { organizationId: organization, answer, subscriptions, subscriptionsLeftOut } = customer;
  return (
    <>
      <Verdict answer={answer} />
      {subscriptions.map((line) => (
        <SubscriptionCard key={line.subscriptionId} line={line} />
      ))}
      {subscriptionsLeftOut > 0 && (
        <Notice tone="neutral" title={`And ${count(subscriptionsLeftOut, 'other subscription')}`}>
          Those that wait come first here, and then the active ones. Search for one by its id, or list them all with{' '}
          <code>gvhook subscriptions list --organization</code>.
        </Notice>
      )}
      <LatestEvents
        title="Quarantined"
        latest={customer.quarantined}
        earlier={links.events({ organization, state: ['quarantined'] })}
      />
      <LatestEvents
        title="Membership and other events"
        latest={customer.membership}
        earlier={links.events({ organization })}
      />
    </>
  );
}

function SubscriptionCard({ line }: { line: VersionLine }): JSX.Element {
  const title = (
    <span class="row">
      <Link class="subscription-link" href={links.subscription(line.subscriptionId)}>
        <Text>{line.subscriptionId}</Text>
      </Link>
      <StoredStatus line={line} />
    </span>
  );
  return (
    <Card flush title={title} description={<StoredTerms line={line} />} actions={<SubscriptionActions line={line} />}>
      <Versions line={line} />
    </Card>
  );
}

/** Nothing, if there are none. `earlier` is the address of the whole list. */
function LatestEvents({
  title,
  latest,
  earlier,
}: {
  title: string;
  latest: Latest;
  earlier: string;
}): JSX.Element | null {
  if (latest.events.length === 0) return null;
  return (
    <Card
      flush
      title={title}
      actions={
        latest.hasEarlier && (
          <ButtonLink quiet href={earlier}>
            Earlier events
          </ButtonLink>
        )
      }
    >
      <ul class="latest">
        {latest.events.toReversed().map(({ eventId, eventType, state, tries, member, reason, receivedAt }) => (
          <li key={`${eventId} ${receivedAt}`}>
            <StateBadge event={{ state, tries }} />
            <div class="latest-text">
              <Link class="truncate" href={links.event(eventId)}>
                <Text>{member ?? eventId}</Text>
              </Link>
              <p class="muted clamped">
                <Text>{reason ?? eventType}</Text>
              </p>
            </div>
            <span class="muted">
              <Time at={receivedAt} />
            </span>
            {state === 'quarantined' && (
              <ActionButton request={{ action: 'readmit', ids: [eventId] }}>Readmit</ActionButton>
            )}
            {state === 'failed' && <ActionButton request={{ action: 'replay', ids: [eventId] }}>Replay</ActionButton>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
