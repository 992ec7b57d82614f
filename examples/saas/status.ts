import type { Subscription } from 'goodvision-webhooks/runtime';

export type FetchStatus = (subscriptionId: string) => Promise<Subscription | undefined>;

/** Asks the app's own backend, which holds the credentials for GoodVision's status API, for a current summary. */
export function statusFrom(url: string | undefined): FetchStatus {
  return async (subscriptionId) => {
    if (!url) throw new Error('STATUS_URL is not set.');
    const reply = await fetch(`${url}/${encodeURIComponent(subscriptionId)}`, { signal: AbortSignal.timeout(5000) });
    if (!reply.ok) throw new Error(`The status service answered ${reply.status}.`);
    return (await reply.json()) as Subscription;
  };
}
