import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Samples, SentDelivery } from '../../../api';
import { type RequestError, read, write } from '../../data/client';
import { useLive } from '../../data/pulse';
import { Button } from '../../parts/button';
import { Card } from '../../parts/card';
import { Problem } from '../../parts/states';
import { Deliveries } from './deliveries';

export function Composer({ samples }: { samples: Samples['events'] }): JSX.Element {
  const { refresh } = useLive();
  const [chosen, setChosen] = useState(0);
  const [event, setEvent] = useState(samples[0]?.event ?? '');
  const [sent, setSent] = useState<readonly SentDelivery[]>([]);
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<RequestError>();

  /** Read again each time, since the sample comes with a new event id. */
  const load = (at: number): void => {
    setChosen(at);
    setError(undefined);
    read('samples', {}).then(({ events }) => setEvent(events[at]?.event ?? ''), setError);
  };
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
      <select aria-label="Sample" value={chosen} onChange={({ currentTarget }) => load(Number(currentTarget.value))}>
        {samples.map(({ title }, at) => (
          <option key={title} value={at}>
            {title}
          </option>
        ))}
      </select>
      <Button icon="refresh" onClick={() => load(chosen)}>
        Fresh sample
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
