import { statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { SYSTEM_CLOCK } from '../../core/clock';
import { awsCall, isAwsCallError, UserError } from '../../core/errors';
import type { Operator } from '../../core/operations/operator';
import type { Invoke } from '../../core/probe';
import { listHandlers } from '../../core/queries/list-handlers';
import type { Deployment } from '../../core/settings';
import { forShell } from '../../core/shell';
import { ChangeWindow } from '../../core/store/change-window';
import { DynamoTable } from '../../core/store/dynamo-table';
import { NONCES_LAYOUT } from '../../core/store/nonces';
import { Proofs } from '../../core/store/proofs';
import { type Doorbell, Queue } from '../../core/store/queue';
import { openStores } from '../../core/store/stores';
import { DataFolder, DEFAULT_DATA_FOLDER, LOCAL_CREDENTIALS, LOCAL_REGION } from '../../local/data-folder';
import { withProgress } from '../terminal/progress';
import type { OutputOptions } from '../terminal/terminal';
import { describeStack } from './describe-stack';
import { invoker } from './invoke';

export interface TargetOptions extends OutputOptions {
  readonly stack?: string;
  readonly profile?: string;
  readonly region?: string;
  readonly receiver?: string;
  readonly local?: string | true;
}

export type ClientConfig = Pick<
  DynamoDBClientConfig,
  'profile' | 'region' | 'credentials' | 'requestHandler' | 'cacheMiddleware'
> & {
  readonly endpoint?: string;
};

/** One receiver, deployed or under `gvhook dev`. The same calls reach both. */
export interface Connection extends Operator {
  readonly deployment: Deployment;
  readonly isLocal: boolean;
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly config: ClientConfig;
  readonly invoke: Invoke;
  readonly changeWindow: ChangeWindow;
  readonly proofs: Proofs;
  readonly deadLetters: Pick<Doorbell, 'depth'>;
}

const TIMEOUTS = { connectionTimeout: 5000, requestTimeout: 30_000, throwOnRequestTimeout: true };
const COMMON: ClientConfig = { requestHandler: TIMEOUTS, cacheMiddleware: true };

export async function connect(options: TargetOptions): Promise<Connection> {
  const { config, outputs, target } = await (options.stack ? findDeployed(options.stack, options) : findLocal(options));
  const deployment = pickReceiver(outputs, options.receiver);
  const { tables } = deployment;
  const dynamodb = new DynamoDBClient(config);
  const sqs = new SQSClient({ ...config, useQueueUrlAsEndpoint: false });
  const invoke = invoker(config);
  return {
    deployment,
    invoke,
    listHandlers: () => listHandlers({ deployment, invoke }),
    isLocal: !options.stack,
    target: options.receiver ? `${target} --receiver ${forShell(options.receiver)}` : target,
    config,
    ...openStores((name, layout) => new DynamoTable(dynamodb, tables[name], layout)),
    ...SYSTEM_CLOCK,
    settings: deployment.processing,
    processorTimeout: deployment.processorTimeout,
    progress: withProgress,
    changeWindow: new ChangeWindow(new DynamoTable(dynamodb, tables.nonces, NONCES_LAYOUT)),
    proofs: new Proofs(new DynamoTable(dynamodb, tables.nonces, NONCES_LAYOUT)),
    doorbell: new Queue(sqs, deployment.queueUrl, deployment.settings.groupsPerCustomer),
    deadLetters: new Queue(sqs, deployment.deadLetterQueueUrl),
  };
}

/** Who is acting, for a row's history. STS answers this without any permission. */
export async function operatorName({ isLocal, config }: Connection): Promise<string> {
  if (isLocal) return userInfo().username;
  const { GetCallerIdentityCommand, STSClient } = await import('@aws-sdk/client-sts');
  const { Arn } = await awsCall('sts:GetCallerIdentity', new STSClient(config).send(new GetCallerIdentityCommand()));
  return String(Arn);
}

interface Found {
  readonly config: ClientConfig;
  readonly outputs: Deployment[];
  readonly target: string;
}

async function findDeployed(stack: string, { profile, region }: TargetOptions): Promise<Found> {
  const config = await deployedConfig({ profile, region });
  const outputs = await describeStack(stack, config).catch((error: unknown) => {
    if (!isAwsCallError(error, 'ValidationError')) throw error;
    throw new UserError(whyNoStack(stack, String(config.region), (error.cause as Error).message));
  });
  const given = Object.entries({ stack, profile, region }).filter(([, value]) => value);
  return { config, outputs, target: given.map(([name, value]) => `--${name} ${forShell(String(value))}`).join(' ') };
}

function whyNoStack(stack: string, region: string, refusal: string): string {
  if (stack.includes('/') && !stack.startsWith('arn:')) {
    const usual = stack.split('/').slice(-2).join('-');
    return `"${stack}" is a stack's path in the CDK app. --stack takes its name in CloudFormation, such as ${usual}, which "cdk list" shows in brackets.`;
  }
  if (!/does not exist/.test(refusal)) return `CloudFormation refused to describe "${stack}": ${refusal}`;
  return `There is no stack "${stack}" in ${region}. Check the name, --region and --profile.`;
}

export async function deployedConfig(choice: TargetOptions): Promise<ClientConfig> {
  const [{ readAwsSettings }, { findCredentials }] = await Promise.all([
    import('./aws-settings'),
    import('./aws-credentials'),
  ]);
  const settings = await readAwsSettings(choice);
  const requestHandler = { ...TIMEOUTS, ...settings.agents };
  const credentials = await findCredentials(settings, requestHandler);
  return { ...COMMON, profile: settings.profile, region: settings.region, requestHandler, credentials };
}

export function dataFolderIn({ local }: TargetOptions): string {
  return typeof local === 'string' ? local : DEFAULT_DATA_FOLDER;
}

async function findLocal({ local }: TargetOptions): Promise<Found> {
  const named = typeof local === 'string' ? local : undefined;
  if (named && !statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(
      `--local takes the data folder of a running "gvhook dev", and ${named} is none. If it is an argument, put it before --local.`,
    );
  }
  const folder = new DataFolder(dataFolderIn({ local }));
  const start = named ? `gvhook dev --data ${forShell(named)}` : 'gvhook dev';
  const notRunning = new UserError(
    `No dev is running on ${folder.path}. Start one with "${start}", or pass --stack NAME.`,
  );
  const dev = folder.lastDev();
  if (!dev || !isAlive(dev.pid)) throw notRunning;
  const config = { ...COMMON, endpoint: dev.endpoint, region: LOCAL_REGION, credentials: { ...LOCAL_CREDENTIALS } };
  const outputs = await describeStack(dev.stackName, config).catch((error: unknown) => {
    throw isAwsCallError(error) ? notRunning : error;
  });
  return { config, outputs, target: named ? `--local ${forShell(named)}` : '--local' };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function pickReceiver(deployments: readonly Deployment[], id: string | undefined): Deployment {
  if (deployments.length === 0) {
    throw new UserError('That stack has no WebhookReceiver, or its first deploy has not finished. Check the name.');
  }
  const [match, another] = deployments.filter((deployment) => id === undefined || deployment.id === id);
  if (match && !another) return match;
  throw new UserError(`Say which receiver with --receiver: ${deployments.map((each) => each.id).join(' or ')}.`);
}
