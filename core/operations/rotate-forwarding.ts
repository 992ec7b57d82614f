// Replaces the key that signs what the processor forwards. A run that was stopped is put right by the next.
import { newStoredKey } from '../forwarding/signature';
import type { Operator } from './operator';
import { waitForHandlers } from './pause';

export function planRotation({ settings }: Pick<Operator, 'settings'>): string[] {
  const hours = Number((settings.retryFor / 3_600_000).toPrecision(3));
  return [
    'This will replace the forwarding key. Your backend will refuse each request until you give it the new one.',
    `What it refuses is retried in order for ${hours} h (retryFor), and then fails. A pause stops that clock.`,
  ];
}

/** Returns the time of the rotation, once every run that may hold the old key has ended. */
export async function carryOutRotation(operator: Operator, putKey: (key: string) => Promise<void>): Promise<number> {
  // In this order: a processor that is told first would read the old key again, and keep it.
  await putKey(newStoredKey());
  const rotatedAt = operator.now();
  await operator.control.set('forwardingRotatedAt', rotatedAt);
  await waitForHandlers(operator);
  return rotatedAt;
}
