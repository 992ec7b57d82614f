// Handlers with an everyday bug: a plan was put on sale before it was added here.
import { createProcessor, type ProcessorHandler } from 'goodvision-webhooks/runtime';

import { RECONCILED } from './history';

const KNOWN_PLANS = /^(basic|team|pro)_/;

export const handler: ProcessorHandler = createProcessor({
  onChange: ({ plan_code }) => {
    if (!KNOWN_PLANS.test(String(plan_code))) throw new Error(`No seat limit is set for the plan ${plan_code}`);
  },
  reconcile: ({ heldVersion }) => (heldVersion < RECONCILED.resource_version ? RECONCILED.data : undefined),
});
