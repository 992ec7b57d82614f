import { uniqueId } from '../../core/protocol/example';
import type { PlayedStory, SentDelivery } from '../api';
import { madeUpSubscription } from './made-up';
import { Problem } from './problem';
import { deliver } from './sending';
import type { DevSources, Receiver } from './sources';
import { STORIES } from './stories';

const LOOK_EVERY = 50;
const MAX_LOOKS = 40;

/** Delivers a story's events, on a subscription of its own. */
export async function play(receiver: Receiver, dev: DevSources, name: string): Promise<PlayedStory> {
  const story = STORIES.find((each) => each.name === name);
  if (!story)
    throw new Problem(
      'bad request',
      `There is no such story. Use one of: ${STORIES.map((each) => each.name).join(', ')}.`,
    );
  const [{ subscriptionId, organizationId, eventAt }, genuine] = await Promise.all([
    madeUpSubscription(receiver, name),
    dev.credentials(),
  ]);
  const deliveries: SentDelivery[] = [];
  for (const scene of story.scenes) {
    await untilLookedAt(receiver, deliveries.at(-1));
    const credentials = scene.forged ? { ...genuine, 'signing-secret': uniqueId('guessed_') } : genuine;
    deliveries.push({ ...(await deliver(receiver, dev, eventAt(scene), credentials)), caption: scene.caption });
  }
  return { subscriptionId, organizationId, deliveries };
}

/**
 * Waits for the processor to take up the last delivery, so that an early event is held before the late one comes.
 * It gives up after two seconds, as it must during a pause or while a handler fails.
 */
async function untilLookedAt({ inbox, sleep }: Receiver, sent: SentDelivery | undefined): Promise<void> {
  for (let looks = 0; sent && looks < MAX_LOOKS && (await inbox.get(sent.eventId))?.state === 'pending'; looks++) {
    await sleep(LOOK_EVERY);
  }
}
