// The server's connection to its receiver. It is made again after a failure, so that a new sign-in needs no restart.
import { isDenial } from '../../core/aws/explain-error';
import { isAwsCallError } from '../../core/errors';
import type { ApiError } from '../api';
import { apiErrorOf, Problem } from './problem';
import type { Receiver, Sources } from './sources';

export interface Connected {
  readonly receiver: Receiver;
  /** The credentials have `grantOperate`. */
  readonly isOperator: boolean;
  readonly canAct: boolean;
}

/** How long a poll may take. The page waits longer, so that it learns which of the two does not answer. */
const PATIENCE = { local: 5000, deployed: 20_000 };

export class Link {
  /** How often `dev` has deployed since this link was made. */
  deploys = 0;
  private current?: Promise<Connected>;
  private queueUrl?: string;

  constructor(private readonly sources: Sources) {}

  get(): Promise<Connected> {
    this.current ??= this.connect().catch((error: unknown) => {
      this.drop();
      throw error;
    });
    return this.current;
  }

  drop(): void {
    this.current = undefined;
  }

  /** After a deploy, which may have changed the settings and the handlers. */
  redeployed(): void {
    this.deploys++;
    this.drop();
  }

  /** Fails if the receiver is silent, as a suspended `dev` is. The SDK alone would wait for over a minute. */
  inTime<Answer>(answer: Promise<Answer>): Promise<Answer> {
    const limit = this.sources.isLocal ? PATIENCE.local : PATIENCE.deployed;
    const advice = this.sources.isLocal ? 'Check that it is not suspended.' : 'Check the network.';
    const silence = new Problem('unreachable', `No answer came in ${limit / 1000} seconds. ${advice}`);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(silence), limit);
      answer.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  /** What to tell the page. If a new connection may help, the next request makes one. */
  failed(error: unknown): ApiError {
    const problem = apiErrorOf(error);
    if (problem.kind === 'credentials' || problem.kind === 'unreachable') this.drop();
    if (problem.kind !== 'unreachable' || !this.sources.isLocal) return problem;
    const cause = error instanceof Problem ? error.message : 'Start it again.';
    return { kind: 'no dev', message: `${cause} This page then carries on by itself.` };
  }

  private async connect(): Promise<Connected> {
    const receiver = await this.sources.connect();
    if (!this.sources.isLocal) this.requireSameReceiver(receiver);
    const isOperator = await receiver.readAsOperator().then(
      () => true,
      (error: unknown) => (isAwsCallError(error) && isDenial(error) ? false : Promise.reject(error)),
    );
    return { receiver, isOperator, canAct: isOperator && !this.sources.readOnly };
  }

  /** A new sign-in may be to another account, which has a stack of the same name. */
  private requireSameReceiver({ deployment }: Receiver): void {
    this.queueUrl ??= deployment.queueUrl;
    if (this.queueUrl === deployment.queueUrl) return;
    throw new Problem(
      'credentials',
      'Your credentials now lead to another receiver. Sign in to the same account, or start gvhook ui again.',
    );
  }
}
