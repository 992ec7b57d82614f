import { explainAwsError } from '../aws/explain-error';
import { isAwsCallError } from '../errors';
import { type ChallengeResult, checkChallenge } from './challenge';
import { type Check, isReady } from './check';
import { checkFunctions, type FunctionSources } from './functions';
import { checkSecrets, type SecretsStatus } from './secrets';
import { checkStores, type HealthSources } from './stores';
import { checkSweeper } from './sweeper';

export interface Examined extends HealthSources, FunctionSources {
  /** Tests the connection as the GoodVision Console does. */
  challenge(): Promise<ChallengeResult>;
  secretsStatus(): Promise<SecretsStatus>;
}

export interface Health {
  /** No check has failed. */
  readonly ready: boolean;
  readonly checks: readonly Check[];
}

/**
 * How far the checks go. `tables` needs only `grantReadEvents`. `stores` reads the queues and the secrets' versions too.
 * `functions` also calls the deployed functions.
 */
type Reach = 'tables' | 'stores' | 'functions';

/** Every check of `gvhook doctor`, in the order shown. `onRow` is called for each row of a long read. */
export async function examine(sources: Examined, onRow?: () => void, reach: Reach = 'functions'): Promise<Health> {
  // First and alone, so that it is timed as GoodVision would find the receiver.
  const challenge = reach === 'functions' ? [checkChallenge(await sources.challenge())] : [];
  const [secrets, sweeper, stores] = await Promise.all([
    reach === 'tables'
      ? []
      : orFailure('secrets', async () => checkSecrets(await sources.secretsStatus(), sources.target)),
    orFailure('sweeper', async () => [await checkSweeper(sources.control, sources.now())]),
    orFailure('tables', () =>
      checkStores(reach === 'tables' ? { ...sources, deadLetters: undefined, doorbell: undefined } : sources, onRow),
    ),
  ]);
  // Last, so that its message is not counted as waiting in the queue.
  const functions = reach === 'functions' ? await orFailure('functions', () => checkFunctions(sources)) : [];
  const checks = [...challenge, ...secrets, ...functions, ...sweeper, ...stores];
  return { ready: isReady(checks), checks };
}

/** A call of our own that fails must not hide what the other checks find. */
async function orFailure(name: string, checks: () => Promise<Check[]>): Promise<Check[]> {
  try {
    return await checks();
  } catch (error) {
    if (!isAwsCallError(error)) throw error;
    return [{ name, level: 'fail', detail: `The ${name} could not be checked. ${explainAwsError(error)}` }];
  }
}
