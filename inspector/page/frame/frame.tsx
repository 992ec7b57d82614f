import './frame.css';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useLocation } from 'wouter-preact';
import { useLive } from '../data/pulse';
import { useQuery } from '../links';
import { Problem } from '../parts/states';
import { PauseBanner } from './pause-banner';
import { SearchBox } from './search-box';
import { Sidebar } from './sidebar';

export function Frame({ children }: { children: ComponentChildren }): JSX.Element {
  const { error, refresh } = useLive();
  const main = useRef<HTMLElement>(null);
  const [path] = useLocation();
  // A change of filter is the same place, and keeps the focus.
  const place = `${path} ${useQuery().get('id')}`;

  const lastPlace = useRef(place);
  useEffect(() => {
    if (place === lastPlace.current) return;
    lastPlace.current = place;
    // A slow search may land while the next one is being typed.
    const isTyping = document.activeElement?.matches('[type=search]:not(:placeholder-shown)');
    if (!isTyping) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <div class="frame">
      <a class="skip-link" href="#main">
        Skip to content
      </a>
      <Sidebar />
      <div class="panel">
        <SearchBox />
        <main id="main" class="stack" ref={main} tabIndex={-1}>
          {error && <Problem error={error} retry={refresh} compact />}
          {error && <p class="muted">What follows was read earlier, and may no longer be so.</p>}
          {/* A throttled table only fails the poll, and an operator may still need to pause. */}
          <fieldset key={place} class="stack" disabled={error && error.kind !== 'failed'}>
            <PauseBanner />
            {children}
          </fieldset>
        </main>
      </div>
    </div>
  );
}
