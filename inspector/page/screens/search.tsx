import type { JSX } from 'preact';
import { Link, Redirect } from 'wouter-preact';
import type { SearchResult } from '../../api';
import { useRead } from '../data/use-read';
import { links, useQuery } from '../links';
import { ButtonLink } from '../parts/button';
import { Card } from '../parts/card';
import { PageHeader } from '../parts/page-header';
import { Empty, Loaded } from '../parts/states';
import { type Column, Table } from '../parts/table';
import { Text } from '../parts/text';
import { Time } from '../parts/time';

type Match = SearchResult['matches'][number];

const KINDS: Record<Match['kind'], { label: string; link: (id: string) => string }> = {
  event: { label: 'Event', link: links.event },
  delivery: { label: 'Event of this delivery', link: links.event },
  correlation: { label: 'Event with this correlation id', link: links.event },
  subscription: { label: 'Subscription', link: links.subscription },
  customer: { label: 'Customer', link: links.customer },
};

const COLUMNS: readonly Column<Match>[] = [
  {
    name: 'Id',
    cell: ({ kind, id }) => (
      <Link href={KINDS[kind].link(id)} class="mono">
        <Text>{id}</Text>
      </Link>
    ),
  },
  { name: 'Kind', cell: ({ kind }) => KINDS[kind].label },
];

export function SearchScreen(): JSX.Element {
  const id = useQuery().get('id') ?? '';
  const search = useRead('search', { id }, { live: false });
  return (
    <>
      <PageHeader kind="Search" title={id} />
      <Loaded reading={search}>{(result) => <Matches id={id} {...result} />}</Loaded>
    </>
  );
}

function Matches({ id, matches, searchedSince }: SearchResult & { id: string }): JSX.Element {
  const [first] = matches;
  // In place of this view, so that the back button does not return here and bounce forward again.
  if (first && matches.length === 1) return <Redirect to={KINDS[first.kind].link(first.id)} replace />;
  return (
    <>
      <Card flush>
        {first ? (
          <Table label="Matches" columns={COLUMNS} rows={matches} rowKey={(match) => `${match.kind} ${match.id}`} />
        ) : (
          <Empty icon="search" title="Nothing has this id">
            Give the whole id of an event, a delivery, a correlation, a subscription or an organization. A delivery that
            was refused is not stored: the Console's delivery log has its status.
          </Empty>
        )}
      </Card>
      {searchedSince && (
        <div class="row">
          <p class="muted">
            Delivery and correlation ids were searched back to <Time at={searchedSince} exact />.
          </p>
          <ButtonLink href={links.events({ deliveryId: id, until: searchedSince })}>Search older deliveries</ButtonLink>
          <ButtonLink href={links.events({ correlationId: id, until: searchedSince })}>
            Search older correlation ids
          </ButtonLink>
        </div>
      )}
    </>
  );
}
