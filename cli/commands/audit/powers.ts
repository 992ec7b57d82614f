import type { Kind, Target } from './targets';

/** One thing that can be done to a receiver, and the actions that do it on each kind of target. */
export interface Power {
  /** As in "Role can …". */
  readonly does: string;
  readonly actions: Partial<Record<Kind, readonly string[]>>;
  /** Whether a function needs it on the tables and secrets that the construct tells it about. */
  readonly usedByFunctions: boolean;
  readonly ignores?: (target: Target) => boolean;
}

export const READ_SECRETS: Power = {
  does: 'read the secrets',
  actions: { secret: ['GetSecretValue'] },
  usedByFunctions: true,
};

export const READ_EVENTS: Power = {
  does: 'read the events',
  actions: { table: ['GetItem', 'BatchGetItem', 'Query', 'Scan', 'PartiQLSelect', 'ExportTableToPointInTime'] },
  usedByFunctions: true,
  ignores: ({ resource }) => resource?.mark?.part === 'nonces',
};

export const CHANGE_SECRETS: Power = {
  does: 'change the secrets',
  actions: { secret: ['PutSecretValue', 'UpdateSecret', 'UpdateSecretVersionStage', 'RotateSecret', 'DeleteSecret'] },
  usedByFunctions: true,
};

export const CHANGE_EVENTS: Power = {
  does: 'change the events',
  actions: {
    // A transaction is authorized by the actions of its items.
    table: ['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem', 'PartiQLInsert', 'PartiQLUpdate', 'PartiQLDelete'],
  },
  usedByFunctions: true,
};

/** Each of these leads to the other powers. */
export const CHANGE_DEPLOYMENT: Power = {
  does: 'change the code, roles or policies',
  actions: {
    // UpdateTable can add a replica, and a deleted table can be made again with other rows.
    table: ['PutResourcePolicy', 'DeleteResourcePolicy', 'UpdateTable', 'DeleteTable'],
    secret: ['PutResourcePolicy', 'DeleteResourcePolicy'],
    function: ['UpdateFunctionCode', 'UpdateFunctionConfiguration', 'AddPermission', 'DeleteFunction'],
    // Assuming a role is not here: that takes a line in its trust policy, which is read instead.
    role: ['PassRole', 'UpdateAssumeRolePolicy', 'PutRolePolicy', 'AttachRolePolicy'],
    stack: ['UpdateStack', 'ExecuteChangeSet'],
  },
  usedByFunctions: false,
};
