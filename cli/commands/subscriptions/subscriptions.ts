import { UserError } from '../../../core/errors';
import { mapWithProgress } from '../../../core/operations/operator';
import { textOf } from '../../../core/queries/event-summary';
import {
  findSubscriptions,
  type ListedSubscription,
  type SubscriptionFilter,
  viewOf,
} from '../../../core/queries/find-subscriptions';
import { subscriptionStream } from '../../../core/store/inbox-row';
import type { Head, Waiting } from '../../../core/store/subscriptions';
import { versionsBetween } from '../../../core/stream/version-rules';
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
];

export async function list(options: TargetOptions & SubscriptionFilter & ListOptions): Promise<void> {
  const isFiltered = options.waiting || (options.organization ?? options.status) !== undefined;
  const empty = isFiltered ? 'No subscriptions match.' : 'No subscriptions yet.';
  await printList(options, findSubscriptions(await connect(options), options), { columns: COLUMNS, empty });
}

export async function show(subscriptionId: string, options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const { subscriptions, inbox, target } = connection;
  const stream = subscriptionStream(subscriptionId);
  const { head, waiting: items } = await subscriptions.read(stream);
  if (!head && items.length === 0) {
    throw new UserError(
      `There is no subscription ${subscriptionId}. List them with: gvhook subscriptions list ${target}`,
    );
  }
  const waiting = await mapWithProgress(connection, 'Reading its events', items, async ({ eventId, version }) => {
    return { eventId, version, state: (await inbox.get(eventId))?.state };
  });
  const view = viewOf(subscriptionId, head);
  const gaps = missingVersions(head, items);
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

function missingVersions(head: Head | undefined, waiting: readonly Waiting[]): number[] {
  let reached = head?.version;
  return waiting.flatMap(({ version }) => {
    const missing = versionsBetween(reached, version);
    reached = Math.max(reached ?? version, version);
    return missing;
  });
}
