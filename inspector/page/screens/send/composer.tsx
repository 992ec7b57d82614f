import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Samples, SentDelivery } from '../../../api';
import { type RequestError, read, write } from '../../data/client';
import { useLive } from '../../data/pulse';
import { Button } from '../../parts/button';
import { Card } from '../../parts/card';
import { Problem } from '../../parts/states';
import { Deliveries } from './deliveries';

export function Composer(props: { samples: Samples['events'] }): JSX.Element {
  const { refresh } = useLive();
  // Each read gives samples of another subscription. One set is kept, so that the cancellation follows the activation.
  const [samples, setSamples] = useState(props.samples);
  const [chosen, setChosen] = useState(0);
  const [event, setEvent] = useState(samples[0]?.event ?? '');
  const [sent, setSent] = useState<readonly SentDelivery[]>([]);
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<RequestError>();

  const choose = (at: number, from = samples): void => {
    setSamples(from);
    setChosen(at);
    setEvent(from[at]?.event ?? '');
    setError(undefined);
  };
  const renew = (): Promise<void> => read('samples', {}).then(({ events }) => choose(chosen, events), setError);
  const send = async (): Promise<void> => {
    if (isSending) return;
    setSending(true);
    setError(undefined);
    await write('send', { event }).then((delivery) => setSent([...sent, delivery]), setError);
    setSending(false);
    refresh();
  };

  const picker = (
    <>
      <select aria-label="Sample" value={chosen} onChange={({ currentTarget }) => choose(Number(currentTarget.value))}>
        {samples.map(({ title }, at) => (
          <option key={title} value={at}>
            {title}
          </option>
        ))}
      </select>
      <Button icon="refresh" onClick={renew}>
        New ids
      </Button>
    </>
  );
  return (
    <Card flush title="Send your own" description="Start from a sample, and change anything." actions={picker}>
      <textarea
        class="composer"
        aria-label="Event JSON"
        rows={14}
        spellcheck={false}
        autocapitalize="off"
        value={event}
        onInput={({ currentTarget }) => setEvent(currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && send()}
      />
      <div class="composer-foot">
        <div class="row">
          <Button primary icon="send" aria-disabled={isSending} onClick={send}>
            Send event
          </Button>
          <span class="muted">
            Send it twice for a duplicate. A new event needs a new <code>event_id</code>.
          </span>
        </div>
        {error && <Problem error={error} compact />}
      </div>
      <Deliveries deliveries={sent} />
    </Card>
  );
}
