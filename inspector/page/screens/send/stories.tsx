import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { navigate, useHistoryState } from 'wouter-preact/use-browser-location';
import type { PlayedStory, Samples } from '../../../api';
import { type RequestError, write } from '../../data/client';
import { useLive } from '../../data/pulse';
import { useRead } from '../../data/use-read';
import { links } from '../../links';
import { ButtonLink } from '../../parts/button';
import { Card } from '../../parts/card';
import { Icon } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { Empty, Loaded, Loading, Notice, Problem } from '../../parts/states';
import { Verdict } from '../../version-line/verdict';
import { Versions } from '../../version-line/version-line';
import { Deliveries } from './deliveries';

export function Stories({ stories }: Pick<Samples, 'stories'>): JSX.Element {
  const { refresh } = useLive();
  // Kept in the browser's history, so that the story is still there on the way back from one of its events.
  const last = useHistoryState<{ name: string; played: PlayedStory } | null>();
  const [playing, setPlaying] = useState<string>();
  const [error, setError] = useState<RequestError>();
  const shown = stories.find(({ name }) => name === (playing ?? last?.name));

  const stage = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (playing) stage.current?.scrollIntoView({ block: 'nearest' });
  }, [playing]);

  const play = async (name: string): Promise<void> => {
    if (playing) return;
    setPlaying(name);
    setError(undefined);
    await write('story', { name }).then(
      (played) => stage.current && navigate(links.send(), { replace: true, state: { name, played } }),
      setError,
    );
    setPlaying(undefined);
    refresh();
  };

  return (
    <section class="stories" aria-labelledby="stories">
      <h2 id="stories">Play a story</h2>
      <ul class="story-list">
        {stories.map(({ name, title, lesson }) => (
          <li key={name} class="story">
            <button
              type="button"
              aria-label={`Play: ${title}`}
              aria-describedby={`lesson-${name}`}
              aria-current={name === shown?.name}
              aria-disabled={playing !== undefined}
              onClick={() => play(name)}
            >
              <Icon name="play" size={14} />
              {title}
            </button>
            <p id={`lesson-${name}`} class="muted">
              <Prose>{lesson.split(/(?<=\.) /)[0] ?? ''}</Prose>
            </p>
          </li>
        ))}
      </ul>
      <div ref={stage} class="stack">
        {error && <Problem error={error} compact />}
        {shown && (
          <Notice tone="info" title={shown.title}>
            <Prose>{shown.lesson}</Prose>
          </Notice>
        )}
        {playing && (
          <Card flush title="Deliveries">
            <Loading label="Sending" />
          </Card>
        )}
        {!playing && last && shown && <Played key={last.played.subscriptionId} {...last.played} />}
      </div>
    </section>
  );
}

function Played({ subscriptionId, organizationId, deliveries }: PlayedStory): JSX.Element {
  const reading = useRead('subscription', { id: subscriptionId });
  const line = reading.data;
  const customer = (
    <ButtonLink quiet icon="customer" href={links.customer(organizationId)}>
      View customer
    </ButtonLink>
  );
  return (
    <div class="played">
      <div class="stack">
        <Card flush title="Deliveries" description="In the order sent, and where each stands now">
          <Deliveries deliveries={deliveries} />
        </Card>
        {line?.blocker && <Verdict answer={line.answer} lines={[line]} />}
      </div>
      <Card flush title="Version line" description={subscriptionId} actions={line && customer}>
        {reading.error?.kind === 'not found' ? (
          <Empty icon="shield" title="Nothing is stored for this subscription" />
        ) : (
          <Loaded reading={reading}>{(line) => <Versions line={line} />}</Loaded>
        )}
      </Card>
    </div>
  );
}
