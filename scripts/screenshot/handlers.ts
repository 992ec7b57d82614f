// Handlers with an everyday bug: a plan was put on sale before it was added here.
import { createProcessor, type ProcessorHandler } from 'goodvision-webhooks/runtime';

import { RECONCILED } from './history';

const PLANS = ['basic_monthly', 'team_monthly'];

export const handler: ProcessorHandler = createProcessor({
  onChange: ({ plan_code }) => {
    if (!PLANS.includes(String(plan_code))) throw new Error(`No seat limit is set for the plan ${plan_code}`);
  },
  reconcile: ({ heldVersion }) => (heldVersion < RECONCILED.resource_version ? RECONCILED.data : undefined),
});
