import { createProcessor, type ProcessorHandler } from 'goodvision-webhooks/runtime';
import { type Accounts, dynamoAccounts } from './accounts';
import { type FetchStatus, statusFrom } from './status';

export function createHandler(accounts: Accounts, fetchStatus: FetchStatus): ProcessorHandler {
  return createProcessor({
    onChange: (subscription) =>
      accounts.save({
        subscriptionId: subscription.id,
        organizationId: subscription.organization_id,
        plan: subscription.plan_code ?? null,
        paid: subscription.status === 'active',
        version: subscription.resource_version,
      }),
    on: {
      // The event grants nothing. It says that a member's access is worth asking about again.
      'oem.access_context.changed.v1': (event) => accounts.flagMember(event.data.subject_id),
    },
    reconcile: (gap) => fetchStatus(gap.subscriptionId),
  });
}

export const handler: ProcessorHandler = createHandler(
  dynamoAccounts(process.env.ACCOUNTS_TABLE),
  statusFrom(process.env.STATUS_URL),
);
