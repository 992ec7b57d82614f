import type { JSX } from 'preact';
import { ActionButton } from './action-button';

/** For every subscription of one customer or, without `organization`, of the whole receiver. */
export function ActionsForAllSubscriptions({ organization }: { organization?: string }): JSX.Element {
  const scope = organization === undefined ? { ids: [], all: true } : { ids: [], organization };
  return (
    <>
      <ActionButton request={{ action: 'reconcile', ...scope }}>Reconcile all</ActionButton>
      <ActionButton request={{ action: 'resync', ...scope }}>Resync all</ActionButton>
    </>
  );
}
