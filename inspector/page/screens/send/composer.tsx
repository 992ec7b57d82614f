import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Samples, SentDelivery } from '../../../api';
import { type RequestError, read, write } from '../../data/client';
import { useLive } from '../../data/pulse';
import { Button } from '../../parts/button';
import { Card } from '../../parts/card';
import { Problem } from '../../parts/states';
import { Deliveries } from './deliveries';

interface Draft {
  /** Each read gives samples of another subscription. One set is kept, so that the cancellation follows the activation. */
  readonly samples: Samples['events'];
  readonly chosen: number;
  readonly event: string;
  readonly sent: readonly SentDelivery[];
}

/** Outside the component, so that it lasts while another screen is shown. */
let draft: Draft;

export function Composer(props: { samples: Samples['events'] }): JSX.Element {
  const { refresh } = useLive();
  const [{ isSending, error }, setStatus] = useState<{ isSending?: boolean; error?: RequestError }>({});
  draft ??= { samples: props.samples, chosen: 0, event: props.samples[0]?.event ?? '', sent: [] };
  const { samples, chosen, event, sent } = draft;
  const change = (changes: Partial<Draft>, status = { isSending }): void => {
    draft = { ...draft, ...changes };
    setStatus(status);
  };
  const fail = (error: RequestError): void => setStatus({ error });

  const choose = (at: number): void => change({ chosen: at, event: samples[at]?.event ?? '' });
  /** Keeps every edit, except that even a typed `event_id` gives way to a new one. */
  const takeIds = ({ events }: Samples): void => {
    const [old = [], fresh = []] = [draft.samples, events].map((set) => set[draft.chosen]?.ids);
    const renewed = old.reduce((text, id, at) => text.replaceAll(id, () => fresh[at] ?? id), draft.event);
    change({ samples: events, event: renewed.replace(/("event_id"\s*:\s*)"[^"]*"/, `$1${fresh[0]}`) });
  };
  const send = async (): Promise<void> => {
    if (isSending) return;
    setStatus({ isSending: true });
    await write('send', { event }).then((last) => change({ sent: [...draft.sent, last] }, { isSending: false }), fail);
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
      <Button icon="refresh" onClick={() => read('samples', {}).then(takeIds, fail)}>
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
        onInput={({ currentTarget }) => change({ event: currentTarget.value })}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && send()}
      />
      <div class="composer-foot stack">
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
