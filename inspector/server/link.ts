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

export class Link {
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

  /** What to tell the page. If a new connection may help, the next request makes one. */
  failed(error: unknown): ApiError {
    const problem = apiErrorOf(error);
    if (problem.kind === 'credentials' || problem.kind === 'unreachable') this.drop();
    return problem;
  }

  private async connect(): Promise<Connected> {
    const receiver = await this.sources.connect();
    if (!receiver.isLocal) this.requireSameReceiver(receiver);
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
