// What the command line gives the inspector's server.
import type { Examined } from '../../core/health/examine';
import type { Operator } from '../../core/operations/operator';
import type { PerCredential } from '../../core/protocol/credential-names';
import type { Refusal } from '../../core/protocol/refusal';
import type { Outgoing } from '../../core/protocol/signer';
import type { Deployment } from '../../core/settings';
import type { RefusedDelivery } from '../api';

/** One receiver, as the commands reach it. */
export type Receiver = Operator &
  Examined & {
    readonly deployment: Deployment;
    /** A read that `grantOperate` allows and `grantReadEvents` does not. */
    readAsOperator(): Promise<unknown>;
    /** Who is acting, for a row's history. */
    operatorName(): Promise<string>;
    recheck(event: string): Promise<Refusal | undefined>;
  };

/** GoodVision's side, which only `gvhook dev` plays. */
export interface DevSources {
  credentials(): Promise<PerCredential<string>>;
  deliver(url: string, request: () => Outgoing): Promise<{ readonly status: number; readonly text: string }>;
  /** Newest first. */
  refusals(): readonly RefusedDelivery[];
  /** Since the start, including those that are no longer kept. */
  refusalCount(): number;
}

export interface Sources {
  readonly stack: string;
  readonly readOnly: boolean;
  /** The receiver runs under `gvhook dev`. */
  readonly isLocal: boolean;
  /** Holds the built page. */
  readonly pageFolder: URL;
  /** Finds credentials and the stack afresh. */
  connect(): Promise<Receiver>;
  readonly dev?: DevSources;
}
