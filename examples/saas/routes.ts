import type { Client } from 'goodvision-webhooks/client';

export interface Reply {
  readonly status: number;
  readonly text: string;
}

/** A route for paying customers. */
export async function reports(goodvision: Client, organizationId: string): Promise<Reply> {
  const { active, plans, doubts } = await goodvision.customer(organizationId);
  if (!active) return { status: 402, text: 'Reports need a subscription.' };
  // This app serves a customer in doubt, and leaves a trace for support.
  for (const { kind, subscriptionId } of doubts) console.warn(JSON.stringify({ doubt: kind, subscriptionId }));
  return { status: 200, text: `Your reports, on ${plans.join(' and ')}.` };
}
