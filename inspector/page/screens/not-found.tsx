import type { JSX } from 'preact';
import { links } from '../links';
import { ButtonLink } from '../parts/button';
import { PageHeader } from '../parts/page-header';
import { Empty } from '../parts/states';

export function NotFoundScreen(): JSX.Element {
  return (
    <>
      <PageHeader title="Page not found" />
      <Empty
        icon="search"
        title="There is nothing at this address"
        actions={<ButtonLink href={links.overview()}>Go to the overview</ButtonLink>}
      >
        Check the address, or search for an id.
      </Empty>
    </>
  );
}
