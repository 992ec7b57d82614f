import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { PerCredential } from '../../core/protocol/credential-names';
import type { Queues, Tables } from './storage';

/** What a receiver stores things in. */
export interface Resources extends Queues {
  readonly tables: Tables;
  /** Their ARNs. */
  readonly secrets: PerCredential<string>;
  /** Its ARN, with `forwardTo`. */
  readonly forwardingSecret?: string;
  readonly encryptionKey?: IKey;
}
