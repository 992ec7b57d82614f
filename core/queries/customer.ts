// All that is known of one customer. The answer covers everything of theirs, and each list shows the latest.
import pMap from 'p-map';
import { areIndexesComplete } from '../migrations/backfill';
import type { ProcessorSettings } from '../settings';
import { keyOfStream, resourceOfEntry } from '../store/entries';
import { isOfSubscription, isUnfinished } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import type { Row } from '../stream/look';
import { standing } from '../stream/standing';
import { RING_GRACE } from '../stream/transitions';
import { accessOf, type CustomerAccess } from './access';
import { type Answer, answerFor } from './customer-answer';
import type { EventFilter } from './event-filter';
import { type EventSummary, summaryOf } from './event-summary';
import { factsOf, unfinishedEvents } from './facts';
import { findEvents, type Reader } from './find-events';
import { subscriptionStreams } from './find-subscriptions';
import { reasonFor } from './reason';
import { type VersionLine, versionLine } from './version-line';

const MAX_SUBSCRIPTIONS = 10;

export type CustomerReader = Reader & { readonly settings: ProcessorSettings };

export interface ExplainedEvent extends EventSummary {
  readonly reason?: string;
}

export interface Latest {
  /** Oldest first. */
  readonly events: readonly ExplainedEvent[];
  readonly hasEarlier: boolean;
}

export interface Customer {
  readonly answer: Answer;
  /** What the client's `customer()` returns. */
  readonly client: CustomerAccess;
  readonly organizationId: string;
  readonly paused: boolean;
  /** Those that are in doubt come first, and then the active ones. */
  readonly subscriptions: readonly VersionLine[];
  readonly subscriptionsLeftOut: number;
  /** Membership events, and any others that are not a subscription's. */
  readonly membership: Latest;
  readonly quarantined: Latest;
}

/** Each list has its last `size` events. */
export async function customerOf(reader: CustomerReader, organization: string, size: number): Promise<Customer> {
  const [streams, unfinished, refused, membership, quarantined, { pauses }] = await Promise.all([
    subscriptionStreams(reader, organization),
    unfinishedOf(reader, organization),
    refusedOf(reader, organization),
    latest(reader, { organization, noticesOnly: true }, size),
    latest(reader, { organization, state: ['quarantined'] }, size),
    reader.control.read(),
  ]);
  const all = new Set([...streams, ...unfinished.filter(isOfSubscription).map(({ stream }) => stream)]);
  const read = await pMap([...all].sort(), (stream) => factsOf(reader, keyOfStream(stream).resourceId, unfinished), {
    concurrency: 16,
  });
  const isTheirs = (row: { organizationId?: string }): boolean => row.organizationId === organization;
  const subscriptions = read
    .filter(({ head, rows }) => isTheirs(head) || rows.some((row) => isUnfinished(row) && isTheirs(row)))
    .map((facts) => ({ ...facts, ...standing(facts, reader.settings, reader.now()) }))
    .map((each) => (isTheirs(each.head) ? each : { ...each, active: false }))
    .sort((a, b) => Math.sign(b.reasons.length) - Math.sign(a.reasons.length) || Number(b.active) - Number(a.active));

  const ids = new Set<string | undefined>(subscriptions.map(({ subscriptionId }) => subscriptionId));
  const rest = {
    head: {},
    rows: unfinished.filter((row) => !isOfSubscription(row)),
    refused: refused.filter(({ resourceId }) => !ids.has(resourceId)),
  };
  const paused = pauses?.current !== undefined;
  const shown = subscriptions.slice(0, MAX_SUBSCRIPTIONS);
  const client = accessOf(organization, read, reader.settings, reader.now());
  const elsewhere = read.filter(({ head }) => head.organizationId && !isTheirs(head));
  const others = standing(rest, reader.settings, reader.now()).reasons;
  return {
    answer: answerFor(organization, { subjects: subscriptions, elsewhere, others, client, paused }),
    client,
    organizationId: organization,
    paused,
    subscriptions: await Promise.all(shown.map((facts) => versionLine(reader, facts, size))),
    subscriptionsLeftOut: subscriptions.length - shown.length,
    membership,
    quarantined,
  };
}

/** A new subscription is not in the index by organization until the processor has looked at it. Until then it is due. */
async function unfinishedOf(reader: Reader, organization: string): Promise<Row[]> {
  const known = (await areIndexesComplete(reader)) && (await reader.entries.ofOrganization(organization));
  const resources = known && new Set([...known.subscriptionIds, ...known.others.map(resourceOfEntry)]);
  const soon = reader.now() + RING_GRACE;
  return unfinishedEvents(
    reader,
    ({ resourceId, dueAt }) => !resources || resources.has(resourceId) || dueAt <= soon,
    (row) => row.organizationId === organization,
  );
}

async function refusedOf(reader: Reader, organization: string): Promise<QuarantineRow[]> {
  const rows: QuarantineRow[] = [];
  for await (const row of findEvents(reader, { organization, state: ['quarantined'] })) {
    rows.push({ ...(row as QuarantineRow), event: undefined });
  }
  return rows;
}

async function latest(reader: Reader, filter: EventFilter, size: number): Promise<Latest> {
  const events: ExplainedEvent[] = [];
  for await (const row of findEvents(reader, filter, { newestFirst: true, limit: size + 1 })) {
    if (events.length === size) return { events, hasEarlier: true };
    events.unshift({ ...summaryOf(row), reason: 'stream' in row ? await reasonFor(reader, row) : row.reason });
  }
  return { events, hasEarlier: false };
}
