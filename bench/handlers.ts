// Handlers that do nothing but say when they ran.
import { createProcessor } from 'goodvision-webhooks/runtime';

export const handler = createProcessor({
  onChange: ({ id, resource_version }) => console.log(`changed ${id} ${resource_version} ${Date.now()}`),
});
