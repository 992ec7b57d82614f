import { UserError } from '../../../core/errors';
import { collect, mapWithProgress } from '../../../core/operations/operator';
import { parseExact } from '../../../core/protocol/exact-json';
import { subscriptionStream } from '../../../core/store/inbox-row';
import { type Head, isHead, type Waiting } from '../../../core/store/subscriptions';
import { versionsBetween } from '../../../core/stream/version-rules';
import { connect, type TargetOptions } from '../../connection/connect';
import { columns, isoTime, jsonLines, output, outputList } from '../../terminal/terminal';

const PREFIX = subscriptionStream('');

interface SubscriptionView {
  readonly subscriptionId: string;
  /** Null until a first version has been applied. */
  readonly version: number | null;
  /** Null also after `erase`. */
  readonly subscription: Record<string, unknown> | null;
  /** The last `import --replace`, and the version that it replaced. */
  readonly replaced?: { readonly at?: string; readonly by: string; readonly version?: number };
}

function viewOf(stream: string, head: Head | undefined): SubscriptionView {
  const subscription = head?.summary === undefined ? null : parseExact(head.summary);
  const replaced = head?.replaced && { ...head.replaced, at: isoTime(head.replaced.at) };
  return { subscriptionId: stream.slice(PREFIX.length), version: head?.version ?? null, subscription, replaced };
}

export async function list(options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const rows = await collect(
    connection,
    'Reading the subscriptions',
    connection.subscriptions.scan(),
    (row) => row.stream.startsWith(PREFIX) && row,
  );
  const streams = new Map<string, { head?: Head; waiting: number }>();
  for (const row of rows) {
    const { head, waiting } = streams.get(row.stream) ?? { waiting: 0 };
    streams.set(row.stream, isHead(row) ? { head: row, waiting } : { head, waiting: waiting + 1 });
  }
  const found = [...streams]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([stream, { head, waiting }]) => ({ ...viewOf(stream, head), waiting }));
  outputList(options, found, () => {
    if (found.length === 0) return ['No subscriptions yet.'];
    const lines = found.map(({ subscriptionId, version, subscription: summary, waiting }) => [
      subscriptionId,
      version,
      summary?.status,
      summary?.organization_id,
      waiting,
    ]);
    return columns([['SUBSCRIPTION', 'VERSION', 'STATUS', 'ORGANIZATION', 'WAITING'], ...lines]);
  });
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
  const view = viewOf(stream, head);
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
