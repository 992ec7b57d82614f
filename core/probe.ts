// `gvhook doctor` invokes a deployed function directly, to learn what it can reach under its own role.
import { randomUUID } from 'node:crypto';
import { isDenial, isUnreachable } from './aws/explain-error';
import { isAwsCallError, loggable } from './errors';
import type { CredentialName } from './protocol/credential-names';
import type { TableName } from './settings';
import type { Layout, Table } from './store/table';

/**
 * Neither API Gateway nor SQS can send this shape: both put a sender's data under keys of their own. `load` makes no
 * call. `stores` tries the tables and secrets, and `all` the queue too.
 */
export interface ProbeRequest {
  readonly probe: 'load' | 'stores' | 'all';
}

export interface Finding {
  readonly target:
    | TableName
    | CredentialName
    | 'queue'
    | 'callbacks'
    | 'eventBus'
    | 'forwarding-secret'
    | 'headers-secret';
  /** Absent if all is well. It holds no secret and nothing from an event. */
  readonly problem?: string;
  /** In its place: what the user's code threw as it loaded, which may hold anything. */
  readonly thrown?: string;
  /** In its place: something that wants attention and stops no event, as a sentence. */
  readonly warning?: string;
  /** Where the function knows it. */
  readonly fix?: string;
}

export interface HandlerList {
  readonly onChange: boolean;
  /** The event types that have a reaction. */
  readonly on: readonly string[];
  readonly onEvent: boolean;
  /** In the handlers, or as `forwardTo.reconcileUrl`. */
  readonly reconcile: boolean;
  /** It has `forwardTo`, which gets every state and every event. */
  readonly forwards?: boolean;
}

export interface ProbeReply {
  readonly findings: readonly Finding[];
  /** From the processor. */
  readonly handlers?: HandlerList;
}

/** A function's reply, or Lambda's account of why there is none. */
export type Invoked<Reply> =
  { readonly reply: Reply; readonly error?: never } | { readonly reply?: never; readonly error: string };

export type Invoke = <Reply>(functionArn: string, request: object) => Promise<Invoked<Reply>>;

export const NO_VALUE = 'it is empty or not set';

const MAX_ERROR_LENGTH = 1000;

export function readInvoked<Reply>(functionError: string | undefined, payload = ''): Invoked<Reply> {
  const body = JSON.parse(payload || 'null');
  if (!functionError) return body === null ? { error: 'it gave no answer' } : { reply: body };
  const error = [body?.errorType, body?.errorMessage].filter(Boolean).join(': ') || functionError;
  return { error: error.slice(0, MAX_ERROR_LENGTH) };
}

/** `attempt` throws, or resolves to a problem, or to nothing. */
export async function find(target: Finding['target'], attempt: () => Promise<string | undefined>): Promise<Finding> {
  return { target, problem: await attempt().catch(describeFailure) };
}

/** In our own words, since AWS's message may quote the request. A denial's names only the role, the resource and the policy. */
export function describeFailure(error: unknown): string {
  if (!isAwsCallError(error)) return loggable(error).error;
  if (error.concernsKey) return `${error.message} (KMS refused the use of the key)`;
  if (isDenial(error)) return `${error.message} (${(error.cause as Error).message})`;
  if (isUnreachable(error)) {
    const [service] = error.action.split(':');
    return `${error.message} (it has no route to ${service}; in a VPC that takes the endpoint com.amazonaws.${process.env.AWS_REGION}.${service}, open to its security group, or a NAT gateway)`;
  }
  const isDeleted = /(marked|scheduled) for deletion/i.test((error.cause as Error).message);
  return isDeleted ? `${error.message} (it is scheduled for deletion)` : error.message;
}

type TableAction = 'get' | 'getMany' | 'put' | 'query';

export type OpenAnyTable = (name: TableName, layout: Layout) => Table<Record<string, string>>;

/** Makes each call on a key that no row has, so that nothing is read or changed. */
export function probeTable(
  open: OpenAnyTable,
  name: TableName,
  layout: Layout,
  actions: readonly TableAction[],
): Promise<Finding> {
  const table = open(name, layout);
  const unused = unusedId();
  const key = { [layout.partitionKey]: unused, ...(layout.sortKey && { [layout.sortKey]: unused }) };
  const calls: Record<TableAction, () => Promise<unknown>> = {
    get: () => table.get(key),
    getMany: () => table.getMany([key]),
    // On the condition that a row exists with this revision. DynamoDB checks the permission before the condition.
    put: () => table.replace({ revision: unused } as never, key),
    query: () => table.query({ partition: unused }, 1),
  };
  return find(name, async () => {
    for (const action of actions) await calls[action]();
    return undefined;
  });
}

/** Only a real message proves the right to the queue's key. The processor finds no such event, and deletes it. */
export function probeQueue(queue: {
  ring(row: { eventId: string; resourceId: string }): Promise<void>;
}): Promise<Finding> {
  const id = unusedId();
  return find('queue', () => queue.ring({ eventId: id, resourceId: id }).then(() => undefined));
}

export function unusedId(): string {
  return `probe#${randomUUID()}`;
}
