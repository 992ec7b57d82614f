import './version-line.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../core/count';
import { isBlank, readTime } from '../../../core/protocol/time';
import type { VersionLine } from '../../../core/queries/version-line';
import { ActionButton } from '../actions/action-button';
import { links } from '../links';
import { Badge, StatusBadge } from '../parts/badge';
import { Button, ButtonLink } from '../parts/button';
import { Text } from '../parts/text';
import { Time } from '../parts/time';
import { Steps } from './steps';
import { Track } from './track';

const LISTED_AT_FIRST = 8;

/** Fills a flush card. `isOlder` says that these are not the latest versions. */
export function Versions({ line, isOlder }: { line: VersionLine; isOlder?: boolean }): JSX.Element {
  const { subscriptionId: id, steps, earlierBelow } = line;
  const [listsAll, setListsAll] = useState(false);
  const listed = listsAll || isOlder ? steps : steps.slice(-LISTED_AT_FIRST);
  const more = isOlder ? 0 : steps.length - LISTED_AT_FIRST;
  return (
    <>
      {steps.length === 0 ? (
        <p class="card-body muted">No event is kept for these versions.</p>
      ) : (
        <>
          <Track label={`Status and plan of ${id}`} steps={listed} />
          <Steps label={`Versions of ${id}`} steps={listed} />
        </>
      )}
      {(isOlder || more > 0 || earlierBelow !== undefined) && (
        <div class="row versions-foot">
          {isOlder && <ButtonLink href={links.subscription(id)}>Latest versions</ButtonLink>}
          {more > 0 && (
            <Button aria-expanded={listsAll} onClick={() => setListsAll(!listsAll)}>
              {listsAll ? 'Hide' : 'Show'} {count(more, 'older version')}
            </Button>
          )}
          {listed.length === steps.length && earlierBelow !== undefined && (
            <ButtonLink href={links.subscription(id, earlierBelow)}>Older versions</ButtonLink>
          )}
        </div>
      )}
    </>
  );
}

export function StoredStatus({ line: { subscription, version } }: { line: VersionLine }): JSX.Element {
  if (subscription) return <StatusBadge status={String(subscription.status)} />;
  return (
    <Badge tone="neutral" icon="circle">
      {version === null ? 'No state yet' : 'Erased'}
    </Badge>
  );
}

/** The stored plan and period, on one line. */
export function StoredTerms({ line: { subscription, version, waiting } }: { line: VersionLine }): JSX.Element {
  const { plan_code: plan, current_period_end: end } = subscription ?? {};
  const terms = [
    typeof plan === 'string' && plan,
    version !== null && `at version ${version}`,
    waiting > 0 && `${waiting} waiting`,
  ];
  return (
    <span class="clamped">
      <Text>{terms.filter(Boolean).join(' · ')}</Text>
      {!isBlank(end) && (
        <>
          {' '}
          · period end <Time exact at={readTime(end)} />
        </>
      )}
    </span>
  );
}

export function SubscriptionActions({ line }: { line: VersionLine }): JSX.Element {
  const ids = [line.subscriptionId];
  return (
    <>
      <ActionButton request={{ action: 'reconcile', ids }}>Reconcile</ActionButton>
      {line.subscription && <ActionButton request={{ action: 'resync', ids }}>Resync</ActionButton>}
    </>
  );
}
