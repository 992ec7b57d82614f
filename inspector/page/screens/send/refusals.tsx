import type { JSX } from 'preact';
import { useRead } from '../../data/use-read';
import { Card } from '../../parts/card';
import { Loaded } from '../../parts/states';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';
import { Delivery } from './deliveries';

export function Refusals(): JSX.Element {
  return (
    <Card flush title="Refused deliveries" description="From any sender, since dev started.">
      <Loaded reading={useRead('refusals', {})}>
        {(refusals) =>
          refusals.length === 0 ? (
            <p class="card-body muted">None so far. Play the forgery to see one.</p>
          ) : (
            <ul class="refusals">
              {refusals.map((refusal, at) => (
                <li key={at}>
                  <Delivery delivery={refusal}>
                    <span class="mono muted truncate">
                      <Text>{refusal.eventId}</Text>
                    </span>
                    <span class="muted">
                      <Time at={refusal.at} />
                    </span>
                  </Delivery>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
