import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Samples } from '../../../api';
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
import { type PlayedStory, useStory } from './use-story';

export function Stories({ stories }: Pick<Samples, 'stories'>): JSX.Element {
  const { starting, played, error, play } = useStory();
  const shown = stories.find(({ name }) => name === (starting ?? played?.name));

  const stage = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (shown) stage.current?.scrollIntoView({ block: 'nearest' });
  }, [starting, played]);

  return (
    <section class="stories stack" aria-labelledby="stories">
      <h2 id="stories">Play a story</h2>
      <ul class="story-list">
        {stories.map(({ name, title, lesson }) => (
          <li key={name} class="story">
            <button
              type="button"
              aria-label={`Play: ${title}`}
              aria-describedby={`lesson-${name}`}
              aria-current={name === shown?.name}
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
        {starting && (
          <Card flush title="Deliveries">
            <Loading label="Sending" />
          </Card>
        )}
        {played && <Played key={played.subscriptionId} story={played} isPlaying={Boolean(played.next) && !error} />}
      </div>
    </section>
  );
}

function Played({ story, isPlaying }: { story: PlayedStory; isPlaying: boolean }): JSX.Element {
  const { subscriptionId, organizationId, deliveries } = story;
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
          {isPlaying && <p class="more-to-come muted">The next one is on its way…</p>}
        </Card>
        {line && line.waiting > 0 && <Verdict answer={line.answer} />}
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
