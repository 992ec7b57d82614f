import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { navigate } from 'wouter-preact/use-browser-location';
import { count } from '../../../../core/count';
import type { EventFilter } from '../../../../core/queries/event-filter';
import type { EventPage } from '../../../../core/queries/event-list';
import { useLive } from '../../data/pulse';
import { useSession } from '../../data/session';
import { useRead } from '../../data/use-read';
import { type EventsView, links, useQuery } from '../../links';
import { Button, ButtonLink } from '../../parts/button';
import { Card } from '../../parts/card';
import { PageHeader } from '../../parts/page-header';
import { Empty, Loaded, Notice } from '../../parts/states';
import { Time } from '../../parts/time';
import { BulkActions } from './bulk-actions';
import { EventTable, keyOf } from './event-table';
import { Filters } from './filters';
import { filterOf, isFiltered, mistakeIn, viewOf } from './view';

export function EventsScreen(): JSX.Element {
  const view = viewOf(useQuery());
  const address = links.events(view);
  // Once for each address, or "6h" would be another time, and so another query, at every render.
  const filter = useMemo(() => filterOf(view), [address]);
  const mistake = mistakeIn(filter);
  return (
    <>
      <PageHeader title="Events" />
      <Filters view={view} />
      {mistake ? (
        <Notice tone="bad" role="alert" icon="warning" title="That filter is not valid">
          {mistake}
        </Notice>
      ) : (
        <EventList key={address} view={view} filter={filter} />
      )}
    </>
  );
}

function EventList({ view, filter }: { view: EventsView; filter: EventFilter }): JSX.Element {
  const { canAct } = useSession();
  const [keys, setKeys] = useState<readonly string[]>([]);
  // An action ends with a refresh, and then the selection has served its purpose.
  const { refreshes, error } = useLive();
  useEffect(() => setKeys([]), [refreshes]);
  // A search by one of the Console's ids, or a page that stopped early, reads too much to repeat at every change.
  const [stoppedEarly, setStoppedEarly] = useState(false);
  const isCostly = Boolean(view.deliveryId || view.correlationId) || stoppedEarly;
  // Rows stay where they are on a later page and while some are selected.
  const isLive = !view.after && keys.length === 0 && !isCostly;
  const reading = useRead('events', { ...filter, after: view.after }, { live: isLive });
  useEffect(() => setStoppedEarly(reading.data?.searchedSince !== undefined), [reading.data]);

  const list = (page: EventPage): JSX.Element => {
    const { events, next, searchedSince } = page;
    const pages = <Pages view={view} next={next} searchedSince={searchedSince} />;
    if (events.length === 0) {
      return (
        <>
          {searchedSince ? <Empty icon="filter" title="No match so far" /> : <NoEvents view={view} />}
          {(next || view.after) && pages}
        </>
      );
    }
    const selected = events.filter((event) => keys.includes(keyOf(event)));
    const isWhole = !next && !view.after;
    return (
      <>
        <div class="list-bar">
          <div class="row">
            <strong>
              {selected.length > 0
                ? `${selected.length} selected`
                : `${count(events.length, 'event')}${isWhole ? '' : ' on this page'}`}
            </strong>
            <span class="muted">{isLive && !error ? 'Newest first, live' : 'Newest first'}</span>
            {!isLive && (
              <Button icon="refresh" quiet onClick={reading.reload}>
                Refresh
              </Button>
            )}
          </div>
          {(selected.length > 0 || isFiltered(view)) && (
            <BulkActions
              selected={selected}
              filter={filter}
              possible={isWhole ? events.map(({ state }) => state) : filter.state}
            />
          )}
        </div>
        <EventTable events={events} selection={canAct ? { keys: selected.map(keyOf), set: setKeys } : undefined} />
        {!isWhole && pages}
      </>
    );
  };
  return (
    <Card flush>
      <Loaded reading={reading}>{list}</Loaded>
      {!reading.data && reading.error && view.after && <Pages view={view} />}
    </Card>
  );
}

/** A cursor leads only to older events, so the way back is kept in the browser's history. */
function Pages({ view, next, searchedSince }: { view: EventsView } & Omit<EventPage, 'events'>): JSX.Element {
  const trail: readonly string[] = history.state?.trail ?? [];
  const turnTo = (after: string | undefined, newTrail: readonly string[]): void => {
    navigate(links.events({ ...view, after }), { state: { trail: newTrail } });
    document.querySelector('main')?.focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  return (
    <nav class="list-bar" aria-label="Pages">
      <Button quiet disabled={!view.after} onClick={() => turnTo(undefined, [])}>
        Newest
      </Button>
      {searchedSince && (
        <span class="muted">
          Searched back to <Time at={searchedSince} exact />.
        </span>
      )}
      <div class="row">
        <Button disabled={trail.length === 0} onClick={() => turnTo(trail.at(-1), trail.slice(0, -1))}>
          Newer
        </Button>
        <Button disabled={!next} onClick={() => turnTo(next, [...trail, view.after ?? ''])}>
          {searchedSince ? 'Look further back' : 'Older'}
        </Button>
      </div>
    </nav>
  );
}

function NoEvents({ view }: { view: EventsView }): JSX.Element {
  const { isDev, canAct } = useSession();
  if (isFiltered(view) || view.after) {
    return (
      <Empty
        icon="filter"
        title={view.after ? 'No older events match' : 'No events match'}
        actions={<ButtonLink href={links.events()}>Show all events</ButtonLink>}
      >
        Remove a filter, or look further back.
      </Empty>
    );
  }
  const send = (
    <ButtonLink href={links.send()} primary>
      Send an event
    </ButtonLink>
  );
  return (
    <Empty title="No events yet" actions={isDev && canAct && send}>
      {isDev
        ? 'Send one, and it shows here at once.'
        : 'Send a test event from the GoodVision Console, and it shows here.'}
    </Empty>
  );
}
