import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { ICertificate } from 'aws-cdk-lib/aws-certificatemanager';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { ArnPrincipal, IRole, IUser } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Architecture, FunctionOptions } from 'aws-cdk-lib/aws-lambda';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IHostedZone } from 'aws-cdk-lib/aws-route53';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { CfnWebACL } from 'aws-cdk-lib/aws-wafv2';
import type { BundlingProps } from '../core/bundling/recipe';

export interface NetworkProps {
  /**
   * It needs a route to each AWS service that the function calls: docs/security.md lists them.
   * @default - the receiver's, and otherwise none
   */
  readonly vpc?: IVpc;

  /** @default - the VPC's private subnets */
  readonly vpcSubnets?: SubnetSelection;

  /** @default - a new group for each function, which allows all that goes out */
  readonly securityGroups?: ISecurityGroup[];
}

/** Its `vpc`, `vpcSubnets` and `securityGroups` are for every function. `processorProps` and `callbackProps` may differ. */
export interface WebhookReceiverProps extends NetworkProps {
  /** The GoodVision application whose events this receiver takes. */
  readonly applicationId: string;

  /** Only a sandbox takes test events. */
  readonly environment: 'sandbox' | 'production';

  /** The products whose events this receiver takes. */
  readonly productCodes: readonly string[];

  /** The customers whose events this receiver takes, or `'any'` for self-service sign-up. */
  readonly organizationIds: readonly string[] | 'any';

  /**
   * A file that exports `handler = createProcessor({...})`, from the folder where `cdk` runs. It is bundled at synth.
   * @default - state is kept and nothing else runs
   */
  readonly handlers?: string;

  /**
   * The function that runs `handlers`.
   * @default - 30 seconds, 512 MB
   */
  readonly processorProps?: UserFunctionProps;

  /**
   * A backend in any language, which gets each event as a signed POST, in order, after any `handlers`.
   * @default - nothing is forwarded
   */
  readonly forwardTo?: ForwardProps;

  /**
   * Whether message encryption is on in the GoodVision Console.
   * @default false
   */
  readonly encrypted?: boolean;

  /**
   * A folder of the application's issued JSON Schemas, each named `<event type>.json`.
   * @default - the built-in schemas
   */
  readonly schemas?: string;

  /**
   * A file that exports `handler = createCallbacks({...})`. It needs the callback's two schemas in `schemas`.
   * @default - synchronous callbacks are answered 422
   */
  readonly callbacks?: string;

  /**
   * The function that runs `callbacks`. Its time-out is always 5 seconds.
   * @default - 1024 MB
   */
  readonly callbackProps?: Omit<UserFunctionProps, 'timeout'>;

  /**
   * The statuses in which a subscription counts as paid, in any letter case. The client, the commands, the inspector and
   * the lapse watch all go by them.
   * @default ['active']
   */
  readonly activeStatuses?: readonly string[];

  /**
   * How long an event waits for the versions before it.
   * @default Duration.minutes(5)
   */
  readonly gapWindow?: Duration;

  /**
   * What happens after `gapWindow` when there is no `reconcile` handler: hold and alarm, or apply the event.
   * @default 'hold'
   */
  readonly onGap?: 'hold' | 'apply';

  /**
   * How long a failing handler is retried before its event is `failed`.
   * @default Duration.hours(24)
   */
  readonly retryFor?: Duration;

  /**
   * How long a finished event keeps its content.
   * @default - for ever
   */
  readonly retention?: Duration;

  /**
   * How long the previous value of a credential works after a new one is stored.
   * @default Duration.hours(1)
   */
  readonly rotationWindow?: Duration;

  /**
   * How many events have their first try at once, from 2 to 1,000. One customer gets at most half of them, and retries
   * have two instances more. The default leaves the receiver room in a new account, which may run only 10 in all.
   * @default 4
   */
  readonly maxConcurrency?: number;

  /**
   * Where the alarms go.
   * @default - nowhere; a production stack warns
   */
  readonly alarmTopic?: ITopic;

  /**
   * Alarms after this long without a new event, as when the Console has paused deliveries. At least 5 minutes.
   * @default - no such alarm
   */
  readonly quietFor?: Duration;

  /**
   * How long an active subscription may be past its `current_period_end`, with no new state, before `reconcile` is
   * asked about it. With no answer, an alarm says that a renewal or a cancellation may be missing. `false` turns it off.
   * @default - one day in production, and `false` in a sandbox
   */
  readonly lapseWindow?: Duration | false;

  /**
   * `reconcile` or `reconcileUrl` is asked about each active subscription whose state has been neither moved nor confirmed
   * for this long, so that a lost cancellation is noticed. `false` turns it off.
   * @default - one day in production, and `false` in a sandbox
   */
  readonly reconcileEvery?: Duration | false;

  /**
   * Your own key for the tables, queues, secrets, logs and the functions' environments.
   * @default - keys that AWS manages
   */
  readonly encryptionKey?: IKey;

  /**
   * Turns on X-Ray for every function and for a REST API, with one trace from the receiver across the queue.
   * @default false
   */
  readonly tracing?: boolean;

  /**
   * How long logs are kept.
   * @default RetentionDays.ONE_MONTH
   */
  readonly logRetention?: RetentionDays | Duration;

  /**
   * API Gateway answers 429 above this, and GoodVision retries.
   * @default - 500 requests a second, in bursts of 1,000
   */
  readonly throttle?: ThrottleProps;

  /**
   * A name of your own, so that the URL outlives the stack.
   * @default - API Gateway's own URL
   */
  readonly domain?: DomainProps;

  /**
   * An HTTP API, with a `$default` stage, to add the route to: your own, or another receiver's `api`.
   * @default - a new API
   */
  readonly api?: IHttpApi;

  /**
   * The route's path.
   * @default '/webhooks/goodvision'
   */
  readonly path?: string;

  /**
   * A regional web ACL, or its ARN. It makes the API a REST API, which has another URL.
   * @default - no WAF
   */
  readonly webAcl?: CfnWebACL | string;

  /**
   * Denies reading GoodVision's secrets to everyone but the receiver, the CDK's deploy role and these roles, users or ARNs.
   * @default - the account's IAM policies alone decide
   */
  readonly secretReaders?: readonly (IRole | IUser | ArnPrincipal | string)[];

  /**
   * A bus that gets each committed event, at least once.
   * @default - none
   */
  readonly eventBus?: IEventBus;

  /**
   * What becomes of the tables, secrets and logs when the stack is destroyed. `DESTROY` is for a sandbox: it also turns
   * off the tables' deletion protection. Deploy it before you destroy.
   * @default - all are retained
   */
  readonly removalPolicy?: RemovalPolicy;
}

export interface UserFunctionProps
  extends BundlingProps,
    NetworkProps,
    Pick<FunctionOptions, 'environment' | 'timeout' | 'memorySize' | 'layers'> {
  /**
   * What native addons and layers must be built for.
   * @default Architecture.ARM_64
   */
  readonly architecture?: Architecture;
}

export interface ForwardProps {
  /** `https`, or `http` from a VPC or on loopback. Only a 2xx commits an event. */
  readonly url: string;

  /**
   * Asked about a gap, unless `handlers` has a `reconcile`. It answers with the summary, or 204 for "later".
   * @default - `onGap` decides
   */
  readonly reconcileUrl?: string;

  /**
   * A secret of yours, in the stack's region, with a JSON object of headers for a gate in front of the backend. They go
   * to both URLs. If you import a secret that has a KMS key of its own, give that as its `encryptionKey`.
   * @default - only our own headers are sent
   */
  readonly headersSecret?: ISecret;

  /**
   * How long the backend has to answer. It must leave 3 seconds of the processor's time-out.
   * @default Duration.seconds(10)
   */
  readonly timeout?: Duration;
}

export interface ThrottleProps {
  /** Requests a second. */
  readonly rateLimit: number;
  /** @default - twice `rateLimit`, up to 1,250 */
  readonly burstLimit?: number;
}

export interface DomainProps {
  /** Such as `hooks.example.com`. */
  readonly domainName: string;

  /**
   * The zone that gets the DNS record, and that validates a new certificate.
   * @default - you point the name at the `DomainTarget` output yourself, and `certificate` is required
   */
  readonly hostedZone?: IHostedZone;

  /**
   * A certificate in the stack's region.
   * @default - a new one, validated in `hostedZone`
   */
  readonly certificate?: ICertificate;
}
