// What was sent, what the receiver answered, and where each event stands now.
import type { ComponentChildren, JSX } from 'preact';
import { Link } from 'wouter-preact';
import type { SentDelivery } from '../../../api';
import { useRead } from '../../data/use-read';
import { links } from '../../links';
import { Badge, StateBadge } from '../../parts/badge';
import { Prose } from '../../parts/prose';
import { Text } from '../../parts/text';

const isAcknowledged = ({ status }: SentDelivery): boolean => status < 300;

/** In the order sent. */
export function Deliveries({ deliveries }: { deliveries: readonly SentDelivery[] }): JSX.Element {
  const firstOf = (id: string): number => deliveries.findIndex((each) => each.eventId === id && isAcknowledged(each));
  return (
    <ol class="deliveries" aria-live="polite">
      {deliveries.map((delivery, at) => (
        <li key={at}>
          <Delivery delivery={delivery}>
            <Fate delivery={delivery} isRepeat={firstOf(delivery.eventId) !== at} />
          </Delivery>
        </li>
      ))}
    </ol>
  );
}

/** What it was, the receiver's answer with `children` beside it, and the cause of a refusal. */
export function Delivery(props: { delivery: Omit<SentDelivery, 'eventId'>; children: ComponentChildren }): JSX.Element {
  const { caption, version, status, code, reason } = props.delivery;
  return (
    <div class="delivery">
      {caption && <Prose>{caption}</Prose>}
      <p class="row">
        {version !== undefined && <strong>v{version}</strong>}
        <Badge tone={status < 300 ? 'neutral' : 'bad'} icon={status < 300 ? 'check' : 'close'}>
          <Text>{`HTTP ${status} ${code ?? ''}`.trim()}</Text>
        </Badge>
        {props.children}
      </p>
      {reason && <Prose>{reason}</Prose>}
    </div>
  );
}

/** One id may be in both the inbox and the quarantine. Only a delivery that was answered 422 can be in the second. */
function Fate({ delivery, isRepeat }: { delivery: SentDelivery; isRepeat: boolean }): JSX.Element | null {
  const { eventId: id, status } = delivery;
  const rows = useRead('events', { ids: [id] }).data?.events;
  if (!rows) return null;
  const row = rows.find(
    ({ state }) => state !== 'dropped' && (state === 'quarantined' ? status === 422 : isAcknowledged(delivery)),
  );
  if (!row) return isAcknowledged(delivery) ? null : <span class="muted">Nothing was stored</span>;
  return (
    <>
      {isRepeat && isAcknowledged(delivery) ? (
        <Badge tone="neutral" icon="copy">
          Duplicate
        </Badge>
      ) : (
        <StateBadge event={row} />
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
