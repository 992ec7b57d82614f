import { uniqueId } from '../../core/protocol/example';
import type { PlayedScene, SentDelivery, Writes } from '../api';
import { madeUpSubscription, newOrigin } from './made-up';
import { Problem } from './problem';
import { deliver } from './sending';
import type { DevSources, Receiver } from './sources';
import { STORIES } from './stories';

const LOOK_EVERY = 50;
const MAX_LOOKS = 40;

/** Delivers one of a story's events. The first scene starts a subscription of its own. */
export async function playScene(
  receiver: Receiver,
  dev: DevSources,
  { name, from }: Writes['story']['body'],
): Promise<PlayedScene> {
  const story = STORIES.find((each) => each.name === name);
  if (!story)
    throw new Problem(
      'bad request',
      `There is no such story. Use one of: ${STORIES.map((each) => each.name).join(', ')}.`,
    );
  const place = from ?? { ...newOrigin(receiver), scene: 0 };
  const [scene, following] = story.scenes.slice(place.scene);
  if (!scene) throw new Problem('bad request', 'This story has no such scene. Play it from the start.');
  const [{ subscriptionId, organizationId, eventAt }, genuine] = await Promise.all([
    madeUpSubscription(receiver, name, place),
    dev.credentials(),
  ]);
  const credentials = scene.forged ? { ...genuine, 'signing-secret': uniqueId('guessed_') } : genuine;
  const delivery = { ...(await deliver(receiver, dev, eventAt(scene), credentials)), caption: scene.caption };
  await untilLookedAt(receiver, delivery);
  return { subscriptionId, organizationId, delivery, next: following && { ...place, scene: place.scene + 1 } };
}

/**
 * Waits for the processor to take up a delivery, so that an early event is held before the late one comes.
 * It gives up after two seconds, as it must during a pause or while a handler fails.
 */
async function untilLookedAt({ inbox, sleep }: Receiver, sent: SentDelivery): Promise<void> {
  for (let looks = 0; looks < MAX_LOOKS && (await inbox.get(sent.eventId))?.state === 'pending'; looks++) {
    await sleep(LOOK_EVERY);
  }
}
