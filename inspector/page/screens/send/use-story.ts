// Plays a story a scene at a time.
import { useLayoutEffect, useState } from 'preact/hooks';
import { navigate, useHistoryState } from 'wouter-preact/use-browser-location';
import type { PlayedScene, SentDelivery } from '../../../api';
import { type RequestError, write } from '../../data/client';
import { useLive } from '../../data/pulse';
import { links } from '../../links';

/** Time to read a caption, and to see what became of its event. */
const BETWEEN_SCENES = 1500;

export interface PlayedStory extends Omit<PlayedScene, 'delivery'> {
  readonly name: string;
  /** In the order sent. */
  readonly deliveries: readonly SentDelivery[];
}

interface Player {
  /** The story that was asked for, until its first delivery has been answered. */
  readonly starting?: string;
  readonly played?: PlayedStory;
  readonly error?: RequestError;
  /** It takes the place of any story that is playing. */
  play(name: string): void;
}

export function useStory(): Player {
  const { refresh } = useLive();
  // Kept in the browser's history, so that the story waits while one of its events is viewed, and goes on after that.
  const last = useHistoryState<PlayedStory | null>();
  const [starting, setStarting] = useState<string>();
  const [error, setError] = useState<RequestError>();
  const played = starting || !last ? undefined : last;

  // A layout effect is cleaned up at once, so an answer that comes after the screen was left cannot lead back to it.
  useLayoutEffect(() => {
    const name = starting ?? (played?.next && played.name);
    if (!name || error) return undefined;
    let isWanted = true;
    const show = ({ delivery, ...scene }: PlayedScene): void => {
      const state: PlayedStory = { name, ...scene, deliveries: [...(played?.deliveries ?? []), delivery] };
      navigate(links.send(), { replace: true, state });
      setStarting(undefined);
      refresh();
    };
    const fail = (cause: RequestError): void => {
      setError(cause);
      setStarting(undefined);
    };
    const playScene = (): Promise<unknown> =>
      write('story', { name, from: played?.next }).then(
        (scene) => isWanted && show(scene),
        (cause: RequestError) => isWanted && fail(cause),
      );
    const timer = setTimeout(playScene, starting ? 0 : BETWEEN_SCENES);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [starting, played, error]);

  const play = (name: string): void => {
    setError(undefined);
    setStarting(name);
  };
  return { starting, played, error, play };
}
