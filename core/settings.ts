// What the construct tells the handlers and the command line. Durations are in milliseconds.
import { version } from '../package.json';
import type { CredentialName, PerCredential } from './protocol/credential-names';
import type { Scope } from './protocol/scope';

export const ENV = {
  name: 'GVHOOK_NAME',
  settings: 'GVHOOK_SETTINGS',
  /** The receiver has this in place of `settings` when its lists are in `LISTS_FILE`. */
  partialSettings: 'GVHOOK_PARTIAL_SETTINGS',
  nonces: 'GVHOOK_NONCES_TABLE',
  inbox: 'GVHOOK_INBOX_TABLE',
  subscriptions: 'GVHOOK_SUBSCRIPTIONS_TABLE',
  quarantine: 'GVHOOK_QUARANTINE_TABLE',
  queue: 'GVHOOK_QUEUE_URL',
  retries: 'GVHOOK_RETRIES_URL',
  eventBus: 'GVHOOK_EVENT_BUS_ARN',
  callbacks: 'GVHOOK_CALLBACKS_ARN',
  forwardTo: 'GVHOOK_FORWARD_TO',
  forwardingSecret: 'GVHOOK_FORWARDING_SECRET_ARN',
  'signing-secret': 'GVHOOK_SIGNING_SECRET_ARN',
  'verification-token': 'GVHOOK_VERIFICATION_TOKEN_ARN',
  'encrypt-key': 'GVHOOK_ENCRYPT_KEY_ARN',
} as const satisfies Record<CredentialName | string, string>;

/** A file in a function's bundle, with the lists that its settings leave out to save room in the environment. */
export const LISTS_FILE = 'goodvision-lists.json';

export type EnvName = keyof typeof ENV;

/** Without the patch number: the command line works with any stack of its own release. */
export const RELEASE: string = version.replace(/\.\d+(-.*)?$/, '');

export interface QueueSettings {
  /** How many groups of the FIFO queue one customer's messages are spread over. */
  readonly groupsPerCustomer: number;
}

export interface ReceiverSettings extends Scope, QueueSettings {
  readonly encrypted: boolean;
  readonly rotationWindow: number;
}

export interface ProcessorSettings {
  readonly gapWindow: number;
  readonly onGap: 'hold' | 'apply';
  readonly retryFor: number;
  readonly retention?: number;
  readonly quietFor?: number;
  /** Undefined when nothing watches for lapses. */
  readonly lapseWindow?: number;
  /** Undefined when there are no periodic checks. */
  readonly reconcileEvery?: number;
  /** The statuses that count as active, in any letter case. */
  readonly activeStatuses?: readonly string[];
  /** The products that an answer from `reconcile` may name. Without them, only the held event's own. */
  readonly productCodes?: readonly string[];
}

export const PROCESSOR_DEFAULTS: ProcessorSettings = { gapWindow: 5 * 60_000, onGap: 'hold', retryFor: 24 * 3_600_000 };

export const RECEIVER_TIMEOUT = 15_000;

export type FunctionName = 'receiver' | 'processor' | 'sweeper' | 'callbacks';

export type TableName = 'nonces' | 'inbox' | 'subscriptions' | 'quarantine';

/** The key of our metadata in a template. */
export const MARKER = 'goodvision-webhooks';

export type Part =
  TableName | CredentialName | FunctionName | 'forwarding-secret' | 'queue' | 'retries' | 'deadLetters';

/** The metadata on each resource that the command line looks for in a template. */
export interface PartMetadata {
  /** The `id` of its `Deployment`. */
  readonly receiver: string;
  readonly part: Part;
}

/** Starts the Sid of each statement that a grant method adds, so that `audit` expects it. */
export const GRANT_SID = 'Gvhook';

/** Starts the Sid of each statement that only `grantOperate` adds. */
export const OPERATE_SID = `${GRANT_SID}Operate`;

/** Starts the Sid of each statement that `grantReadForwardingSecret` adds. */
export const FORWARDING_SID = `${GRANT_SID}Forwarding`;

/** Starts the Sid of each statement that `grantReadSubscriptions` adds. */
export const CLIENT_SID = `${GRANT_SID}Client`;

/** What a function needs in a VPC, and for X-Ray. AWS allows these only on `*`, so `audit` expects that. */
export const WILDCARD_ACTIONS = {
  tracing: ['xray:PutTraceSegments', 'xray:PutTelemetryRecords'],
  network: [
    'ec2:CreateNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:DeleteNetworkInterface',
    'ec2:AssignPrivateIpAddresses',
    'ec2:UnassignPrivateIpAddresses',
  ],
};

/** In a policy, the random end of the ARN of a secret that is known only by name. `audit` expects it too. */
export const ANY_SECRET_SUFFIX = '-??????';

/** A file in the cloud assembly that lists the user's source files, one a line, for `gvhook dev` to watch. */
export const SOURCES_FILE = 'goodvision-sources.txt';

/** The context key with the name of the stack that `gvhook dev` runs, or '' for the first. Also marks that stack. */
export const CHOSEN_STACK = 'goodvision-webhooks:chosen-stack';

/** How the command line finds one receiver. */
export interface Deployment {
  readonly release: string;
  /** The construct's path inside its stack. */
  readonly id: string;
  readonly url: string;
  readonly settings: ReceiverSettings;
  readonly processing: ProcessorSettings;
  readonly tables: Readonly<Record<TableName, string>>;
  readonly secrets: PerCredential<string>;
  /** Only with `forwardTo`. It is the stack's own, and so is not among `secrets`. */
  readonly forwardingSecret?: string;
  readonly queueUrl: string;
  readonly deadLetterQueueUrl: string;
  readonly receiverFunction: string;
  readonly processorFunction: string;
  readonly processorTimeout: number;
}

export function env(name: EnvName): string {
  const value = process.env[ENV[name]];
  if (!value) throw new Error(`${ENV[name]} is not set: this handler runs in a function of a WebhookReceiver.`);
  return value;
}
