import { UserError } from '../../../core/errors';
import { textOf } from '../../../core/queries/event-summary';
import {
  findSubscriptions,
  type ListedSubscription,
  listed,
  type SubscriptionFilter,
} from '../../../core/queries/find-subscriptions';
import { subscriptionKey } from '../../../core/store/entries';
import { gapsBefore, versionsBetween } from '../../../core/stream/gaps';
import { look } from '../../../core/stream/look';
import { inTheWayOf } from '../../../core/stream/plan';
import { connect, type TargetOptions } from '../../connection/connect';
import { type Listing, type ListOptions, printList } from '../../terminal/list';
import { columns, jsonLines, output } from '../../terminal/terminal';

const field =
  (name: string) =>
  ({ subscription }: ListedSubscription): string | undefined =>
    textOf(subscription?.[name]);

const COLUMNS: Listing<ListedSubscription>['columns'] = [
  { name: 'subscriptionId', heading: 'SUBSCRIPTION' },
  { name: 'version', heading: 'VERSION' },
  { name: 'status', heading: 'STATUS', value: field('status') },
  { name: 'organizationId', heading: 'ORGANIZATION', value: field('organization_id') },
  { name: 'waiting', heading: 'WAITING' },
  { name: 'plan', heading: 'PLAN', value: field('plan_code') },
  { name: 'currentPeriodEnd', value: field('current_period_end') },
  { name: 'productCode', value: field('product_code') },
];

export async function list(options: TargetOptions & SubscriptionFilter & ListOptions): Promise<void> {
  const isFiltered = options.waiting || (options.organization ?? options.status) !== undefined;
  const empty = isFiltered ? 'No subscriptions match.' : 'No subscriptions yet.';
  await printList(options, findSubscriptions(await connect(options), options), { columns: COLUMNS, empty });
}

export async function show(subscriptionId: string, options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const snapshot = await look(connection, subscriptionKey(subscriptionId));
  const inTheWay = inTheWayOf(snapshot);
  if (!snapshot.head.revision && inTheWay.length === 0) {
    throw new UserError(
      `There is no subscription ${subscriptionId}. List them with: gvhook subscriptions list ${connection.target}`,
    );
  }
  const view = listed(subscriptionId, snapshot);
  const waiting = inTheWay.map(({ eventId, version, state }) => ({ eventId, version, state }));
  const gaps = [...gapsBefore(snapshot.head, inTheWay)].flatMap(([{ version }, from]) =>
    from === undefined ? [] : versionsBetween({ version: from - 1 }, version),
  );
  output(options, { ...view, gaps, waiting }, () => [
    `${subscriptionId} is at ${view.version === null ? 'no version yet' : `version ${view.version}`}.`,
    ...(view.replaced
      ? [`${view.replaced.by} replaced version ${view.replaced.version ?? 'none'} at ${view.replaced.at}.`]
      : []),
    ...(gaps.length > 0 ? [`Missing versions: ${gaps.join(', ')}`] : []),
    ...columns(waiting.map(({ eventId, version, state }) => ['Waiting:', `version ${version}`, eventId, state])),
    ...(view.subscription ? jsonLines(view.subscription) : []),
  ]);
}
