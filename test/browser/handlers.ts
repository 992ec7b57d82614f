// The script's `fail` has the error to throw for a subscription, and its `answer` has what `reconcile` says of one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProcessor } from 'goodvision-webhooks/runtime';
import { act } from '../fixtures/script';

const script = () => JSON.parse(readFileSync(join(process.env.TEST_FOLDER, 'script.json'), 'utf8'));

export async function onChange({ id, resource_version }) {
  const failure = script().fail?.[id];
  if (failure) throw new Error(failure.message, { cause: new Error(failure.cause) });
  await act({ handler: 'onChange', id, version: resource_version });
}

export const handler = createProcessor({
  onChange,
  reconcile: async ({ subscriptionId }) => script().answer?.[subscriptionId],
});
