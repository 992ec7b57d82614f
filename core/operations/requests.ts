// What resync and reconcile share: choosing subscriptions, and having the processor serve a request for each.
import pMap from 'p-map';
import { UserError } from '../errors';
import { areIndexesComplete } from '../migrations/backfill';
import { lapseFlags } from '../queries/lapsed';
import {
  type InboxRow,
  isUnfinished,
  type RequestType,
  subscriptionIdOf,
  subscriptionStream,
} from '../store/inbox-row';
import { type Head, isHead } from '../store/subscriptions';
import { request, type Subject } from '../stream/request';
import { forEachRow } from '../sweeper/pass';
import { collect, mapWithProgress, type Operator } from './operator';

/** Two batches are under way at a time, so that live events never wait behind a long queue of requests. */
const BATCH = 100;
const POLL = 200;
/** Longer than the sweeper needs to make up for a lost ring. */
const GIVE_UP_AFTER = 3 * 60_000;

export interface SubscriptionSelection {
  readonly ids: readonly string[];
  readonly organization?: string;
  readonly all?: boolean;
  /** Those that `doctor` finds past their period, or whose periodic checks keep failing. */
  readonly flagged?: 'lapsed' | 'unchecked';
}

export interface SubscriptionPlan {
  readonly chosen: readonly Subject[];
  /** Those that were named and cannot be served. */
  readonly refused: readonly { readonly subscriptionId: string; readonly reason: string }[];
  /** What the operator should know before agreeing. */
  readonly notes: readonly string[];
}

/** A subscription that `--all` or `--organization` takes in and `objection` does not fit is passed over. */
export async function chooseSubscriptions(
  operator: Operator,
  { ids, organization, all, flagged }: SubscriptionSelection,
  objection: (head: Head) => string | undefined,
): Promise<Omit<SubscriptionPlan, 'notes'>> {
  if ([ids.length > 0, organization !== undefined, all, flagged].filter(Boolean).length !== 1) {
    throw new UserError('Name the subscriptions in one way: by id, with --organization, or with --all.');
  }
  const pick = (head: Head): Subject | false => {
    const subscriptionId = subscriptionIdOf(head.stream);
    const isWanted = organization === undefined || head.organizationId === organization;
    return (
      subscriptionId !== undefined &&
      isWanted &&
      !objection(head) && { subscriptionId, organizationId: head.organizationId }
    );
  };
  if (all || (organization !== undefined && !(await areIndexesComplete(operator)))) {
    const rows = operator.subscriptions.scan();
    return {
      chosen: await collect(operator, 'Reading the subscriptions', rows, (row) => isHead(row) && pick(row)),
      refused: [],
    };
  }

  const named =
    organization === undefined
      ? [...new Set(flagged ? await flaggedIds(operator, flagged) : ids)]
      : (await operator.entries.ofOrganization(organization)).subscriptionIds;
  const heads = await mapWithProgress(operator, 'Reading the subscriptions', named, async (id) => {
    const [head] = await operator.subscriptions.heads([subscriptionStream(id)]);
    if (head || organization !== undefined) return head ?? [];
    throw new UserError(`There is no subscription ${id}. List them with: gvhook subscriptions list`);
  });
  const refused = heads.flat().flatMap((head) => {
    const reason = organization === undefined && objection(head);
    return reason ? { subscriptionId: subscriptionIdOf(head.stream) ?? '', reason } : [];
  });
  return { chosen: heads.flat().flatMap((head) => pick(head) || []), refused };
}

function flaggedIds(operator: Operator, wanted: SubscriptionSelection['flagged']): Promise<string[]> {
  const flags = lapseFlags(operator, operator.now());
  return collect(operator, 'Reading the findings', flags, ({ flag, holds }) => holds === wanted && flag.resourceId);
}

/**
 * Requests a run for each, and gives `onServed` its row once it has finished or failed a try. During a pause nothing is
 * waited for: the rows are given as they are, and run after `resume`.
 */
export async function serveRequests(
  operator: Operator,
  type: RequestType,
  subjects: readonly Subject[],
  by: string,
  onServed: (rows: readonly InboxRow[]) => unknown,
): Promise<void> {
  const batches = Array.from({ length: Math.ceil(subjects.length / BATCH) }, (_, at) =>
    subjects.slice(at * BATCH, (at + 1) * BATCH),
  );
  await operator.progress('Subscriptions', subjects.length, (tick) => {
    const serve = async (batch: readonly Subject[]): Promise<void> => {
      const rows: InboxRow[] = [];
      await forEachRow(batch, async (subject) =>
        rows.push(await request(operator, type, subject, { at: operator.now(), by })),
      );
      await operator.doorbell.ringAll(rows);
      await onServed(
        await untilTried(
          operator,
          rows.map(({ eventId }) => eventId),
          isUntried,
          tick,
        ),
      );
    };
    return pMap(batches, serve, { concurrency: 2 });
  });
}

export function isUntried(row: InboxRow): boolean {
  return isUnfinished(row) && row.state === 'pending' && !row.retry;
}

/** Waits for at most 100 rows, each for as long as `isAwaited` holds for it. */
export async function untilTried(
  operator: Operator,
  eventIds: readonly string[],
  isAwaited: (row: InboxRow) => boolean | Promise<boolean>,
  tick: () => void = () => {},
): Promise<InboxRow[]> {
  const tried: InboxRow[] = [];
  let movedAt = operator.now();
  for (let waiting = eventIds; waiting.length > 0; ) {
    await operator.sleep(POLL);
    const [rows, { pauses }] = await Promise.all([operator.inbox.getMany(waiting), operator.control.read()]);
    if (pauses?.current) return [...tried, ...rows];
    const awaited = await Promise.all(rows.map(isAwaited));
    for (const row of rows.filter((_, at) => !awaited[at])) {
      tried.push(row);
      tick();
      movedAt = operator.now();
    }
    waiting = rows.filter((_, at) => awaited[at]).map(({ eventId }) => eventId);
    if (operator.now() - movedAt > GIVE_UP_AFTER) {
      throw new UserError(
        'The processor has done nothing for three minutes. See why with gvhook doctor, and run this again.',
      );
    }
  }
  return tried;
}
