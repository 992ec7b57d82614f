import './subscription.css';
import type { JSX } from 'preact';
import { readTime } from '../../../core/protocol/time';
import { useRead } from '../data/use-read';
import { links, useQuery } from '../links';
import { ButtonLink } from '../parts/button';
import { Card, Facts } from '../parts/card';
import { Id } from '../parts/id';
import { PageHeader } from '../parts/page-header';
import { Empty, Loaded, Notice } from '../parts/states';
import { Text } from '../parts/text';
import { Time } from '../parts/time';
import { Verdict } from '../version-line/verdict';
import { StoredStatus, StoredTerms, SubscriptionActions, Versions } from '../version-line/version-line';

/** The stored fields that support is asked about. An event's own screen has them all. */
const STORED = {
  Product: 'product_code',
  Reason: 'reason_code',
  'Status since': 'status_effective_at',
  'Period start': 'current_period_start',
  'Period end': 'current_period_end',
  Order: 'order_id',
  Payment: 'payment_reference',
};

export function SubscriptionScreen(): JSX.Element {
  const query = useQuery();
  const id = query.get('id') ?? '';
  const below = query.has('below') ? Number(query.get('below')) : undefined;
  const reading = useRead('subscription', { id, below });
  const line = reading.data;
  const header = (
    <PageHeader
      kind="Subscription"
      title={id}
      badge={line && <StoredStatus line={line} />}
      actions={line && <SubscriptionActions line={line} />}
    >
      {line && <StoredTerms line={line} />}
    </PageHeader>
  );
  if (!line) {
    return (
      <>
        {header}
        {reading.error?.kind === 'not found' ? <Unknown /> : <Loaded reading={reading}>{() => null}</Loaded>}
      </>
    );
  }

  const { organizationId, subscription, replaced, answer } = line;
  const stored = Object.entries(STORED).map(([name, field]) => {
    const value = subscription?.[field];
    const time = /_(at|end|start)$/.test(field) ? readTime(value) : undefined;
    if (time !== undefined) return [name, <Time exact at={time} />];
    return [
      name,
      typeof value === 'string' && (
        <span class="clamped">
          <Text>{value}</Text>
        </span>
      ),
    ];
  });
  return (
    <>
      {header}
      <Loaded reading={reading}>
        {() => (
          <>
            <Verdict answer={answer} />
            {replaced && (
              <Notice tone="info" icon="import" title="An import replaced the stored state">
                By <Text>{replaced.by}</Text>, <Time at={replaced.at} />.
                {replaced.version !== undefined && ` It was at version ${replaced.version}.`}
              </Notice>
            )}
            <Card
              flush
              title={below === undefined ? 'Versions' : 'Older versions'}
              actions={
                <ButtonLink quiet icon="list" href={links.events({ subscription: id })}>
                  All events
                </ButtonLink>
              }
            >
              <Versions line={line} isOlder={below !== undefined} />
            </Card>
            <Card title="Stored state">
              <div class="stored-state">
                <Facts
                  facts={{
                    Customer: organizationId && (
                      <Id value={organizationId} href={links.customer(organizationId)} label="customer id" />
                    ),
                    Subscription: <Id value={id} label="subscription id" />,
                    ...Object.fromEntries(stored),
                  }}
                />
              </div>
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function Unknown(): JSX.Element {
  return (
    <Empty
      icon="subscription"
      title="No such subscription is known here"
      actions={<ButtonLink href={links.events()}>Browse events</ButtonLink>}
    >
      Check the id, and the Console's delivery log. A subscription from before this receiver needs{' '}
      <code>gvhook subscriptions import</code>.
    </Empty>
  );
}
