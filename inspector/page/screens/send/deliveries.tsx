// What was sent, what the receiver answered, and where each event stands now.
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import type { EventSummary } from '../../../../core/queries/event-summary';
import type { SentDelivery } from '../../../api';
import { useRead } from '../../data/use-read';
import { links } from '../../links';
import { Badge, StateBadge } from '../../parts/badge';
import { Prose } from '../../parts/prose';
import { Text } from '../../parts/text';

const isAcknowledged = ({ status }: SentDelivery): boolean => status < 300;

/** In the order sent. */
export function Deliveries({ deliveries }: { deliveries: readonly SentDelivery[] }): JSX.Element {
  const acknowledged = deliveries.filter(isAcknowledged);
  return (
    <ol class="deliveries" aria-live="polite">
      {deliveries.map((delivery, at) => (
        <li key={at}>
          <div>
            {delivery.caption && (
              <p>
                <Prose>{delivery.caption}</Prose>
              </p>
            )}
            <p class="row">
              {delivery.version !== undefined && <strong>v{delivery.version}</strong>}
              <HttpAnswer {...delivery} />
              {isAcknowledged(delivery) ? (
                <Stored
                  id={delivery.eventId}
                  turn={acknowledged.filter(({ eventId }) => eventId === delivery.eventId).indexOf(delivery)}
                />
              ) : (
                <span class="muted">Nothing was stored</span>
              )}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}

export function HttpAnswer({ status, code }: Pick<SentDelivery, 'status' | 'code'>): JSX.Element {
  return (
    <Badge tone={status < 300 ? 'neutral' : 'bad'} icon={status < 300 ? 'check' : 'close'}>
      <Text>{`HTTP ${status} ${code ?? ''}`.trim()}</Text>
    </Badge>
  );
}

/** `turn` counts the acknowledged deliveries of this id before this one. Other content under one id is a second row. */
function Stored({ id, turn }: { id: string; turn: number }): JSX.Element {
  const rows: readonly EventSummary[] | undefined = useRead('events', { ids: [id] }).data?.events;
  const row = rows?.toReversed()[turn];
  return (
    <>
      {row && <StateBadge state={row.state} />}
      {rows && !row && turn > 0 && (
        <Badge tone="neutral" icon="copy">
          Duplicate
        </Badge>
      )}
      <Link href={links.event(id)}>
        View event
        <span class="visually-hidden">
          {' '}
          <Text>{id}</Text>
        </span>
      </Link>
    </>
  );
}
