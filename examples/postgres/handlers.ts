import { createProcessor, type ProcessorHandler } from 'goodvision-webhooks/runtime';
import { query } from './database';

// A handler may run twice, so an account never takes a version below its own. An equal one passes, for a resync.
const SAVE_ACCOUNT = `
  INSERT INTO accounts (subscription_id, organization_id, plan, paid, version) VALUES ($1, $2, $3, $4, $5)
  ON CONFLICT (subscription_id) DO UPDATE
    SET organization_id = excluded.organization_id, plan = excluded.plan, paid = excluded.paid, version = excluded.version
    WHERE accounts.version <= excluded.version`;

export const handler: ProcessorHandler = createProcessor({
  onChange: ({ id, organization_id, plan_code, status, resource_version }) =>
    query(SAVE_ACCOUNT, [id, organization_id, plan_code ?? null, status === 'active', resource_version]),
});
