// Answers "why is this customer locked out?" in plain words. What is so comes from `standing`; this is only the wording.
import { count } from '../count';
import { isoTime } from '../iso-time';
import { readTime } from '../protocol/time';
import { isOfSubscription, isRequest, RESYNC, type UnfinishedRow } from '../store/inbox-row';
import type { Reason, Standing } from '../stream/standing';
import type { CustomerAccess } from './access';
import { summaryOf, textOf } from './event-summary';
import type { SubscriptionFacts } from './facts';
import { describeGap } from './reason';

const MAX_FINDINGS = 10;

export interface Finding {
  readonly text: string;
  /** The arguments of the gvhook command to run next. */
  readonly command?: readonly string[];
}

export interface Answer {
  /** `failed` and `in doubt` say that the record may be out of date, whether or not it is active. */
  readonly verdict: 'active' | 'not active' | 'in doubt' | 'failed';
  readonly headline: string;
  readonly findings: readonly Finding[];
}

type Subject = SubscriptionFacts & Standing;

const PAUSED: Finding = { text: 'The receiver is paused, so no event runs.', command: ['resume'] };

interface Known {
  readonly subjects: readonly Subject[];
  /** Subscriptions that an event gave this customer, and that are another's now. */
  readonly elsewhere: readonly SubscriptionFacts[];
  /** About the customer's events that are no subscription's. */
  readonly others: readonly Reason[];
  readonly client: CustomerAccess;
  readonly paused: boolean;
}

export function answerFor(id: string, { subjects, elsewhere, others, client, paused }: Known): Answer {
  if (subjects.length + elsewhere.length + others.length === 0) {
    const text =
      "Check the id, and the Console's delivery log. A subscription from before this receiver needs an import.";
    const findings = [...(paused ? [PAUSED] : []), { text }];
    return { verdict: 'not active', headline: `No subscription of ${id} is known here.`, findings };
  }
  const isActive = subjects.some(({ active }) => active);
  const claim = `${id} has ${isActive ? 'an' : 'no'} active subscription`;
  const { verdict, headline, findings } = answer(claim, subjects, others, paused, ['--organization', id]);
  const moved = elsewhere.map(({ subscriptionId, head: { organizationId = '' } }) => ({
    text: `${subscriptionId} now belongs to ${organizationId}.`,
    command: ['customers', 'show', organizationId],
  }));
  const ahead = `The client already answers that ${id} is ${client.active ? 'active' : 'not active'}, but your handlers are behind.`;
  return {
    verdict,
    headline: client.active === isActive ? headline : ahead,
    findings: [...findings, ...firstFew(moved, 'moved subscription')],
  };
}

/** The same question, of one subscription. */
export function answerForSubscription(subject: Subject, paused: boolean): Answer {
  const { subscriptionId: id, active } = subject;
  return answer(`${id} is ${active ? 'active' : 'not active'}`, [subject], [], paused, [id]);
}

function answer(
  claim: string,
  subjects: readonly Subject[],
  others: readonly Reason[],
  paused: boolean,
  selection: readonly string[],
): Answer {
  const reasons = [...subjects.flatMap(({ reasons }) => reasons), ...others];
  const doubts = [...subjects.flatMap(doubtsAbout), ...aboutEvents(others), ...aboutRefused(reasons)];
  const isActive = subjects.some(({ active }) => active);
  const findings = [
    ...(paused ? [PAUSED] : []),
    ...firstFew(doubts, 'doubt'),
    ...firstFew(subjects.flatMap(aboutLostActivation), 'lost activation'),
    ...(isActive ? [] : firstFew(subjects.map(whyNotActive), 'subscription')),
  ];
  if (doubts.length > 0) {
    const verdict = reasons.some(({ kind }) => kind === 'failed') ? 'failed' : 'in doubt';
    return { verdict, headline: `${claim} on record, but the record may be out of date.`, findings };
  }
  const headline = `${claim}, and nothing is waiting.`;
  if (!isActive) return { verdict: 'not active', headline, findings };
  const text =
    'If they are locked out, look at membership or at your own records. This gives onChange the state again:';
  return {
    verdict: 'active',
    headline,
    findings: [...findings, { text, command: ['subscriptions', 'resync', ...selection] }],
  };
}

function firstFew(findings: readonly Finding[], noun: string): readonly Finding[] {
  if (findings.length <= MAX_FINDINGS) return findings;
  return [
    ...findings.slice(0, MAX_FINDINGS),
    { text: `And ${count(findings.length - MAX_FINDINGS, `other ${noun}`)}.` },
  ];
}

function doubtsAbout(subject: Subject): Finding[] {
  const { subscriptionId: id, subscription, reasons } = subject;
  const aboutState = reasons.flatMap((reason): Finding | [] => {
    if (reason.kind === 'unseen') {
      const text = `${reason.eventId} was skipped, so your own records may not have the state that ${id} has had since ${isoTime(reason.since)}.`;
      return { text, command: ['subscriptions', 'resync', id] };
    }
    if (reason.kind === 'contradiction') {
      const text = `${reason.eventId} has contradicted the state of ${id} since ${isoTime(reason.since)}.`;
      return { text, command: ['subscriptions', 'reconcile', id] };
    }
    if (reason.kind === 'unchecked') {
      const text = `reconcile keeps failing for ${id}, whose state was last known to be right at ${isoTime(reason.since)}.`;
      return { text, command: ['subscriptions', 'reconcile', id] };
    }
    if (reason.kind !== 'period over' && reason.kind !== 'lapsed') return [];
    const end = isoTime(readTime(subscription?.current_period_end));
    const text = end
      ? `The period of ${id} ended at ${end.replace('.000Z', 'Z')}, and no renewal or cancellation has come.`
      : `The end of the period of ${id} cannot be read as a time, so it counts as past.`;
    return { text, command: ['subscriptions', 'reconcile', id] };
  });
  return [...whyBehind(subject), ...aboutEvents(reasons), ...aboutState];
}

/** The first event in the way speaks for all that wait behind it. */
function whyBehind({ subscriptionId, head, reasons }: Subject): Finding[] {
  const inTheWay = reasons.flatMap((each) =>
    each.kind === 'gap' || ('inTheWay' in each && each.inTheWay) ? each : [],
  );
  const [first] = inTheWay;
  if (!first) return [];
  const { row, since } = first;
  const { status } = summaryOf((inTheWay.at(-1) ?? first).row);
  const behind = `${subscriptionId} has been behind since ${isoTime(since)}. Its newest event says ${status}.`;
  if (first.kind !== 'gap') return [{ text: `${behind} Version ${row.version} ${stateOf(row)}`, command: remedy(row) }];
  return [
    { text: `${behind} Version ${row.version} is held: ${describeGap(head, row, first.from)}`, command: remedy(row) },
  ];
}

/** Those that keep no version waiting: twins, replays, requests and notices. The longest failing comes first. */
function aboutEvents(reasons: readonly Reason[]): Finding[] {
  return reasons
    .flatMap((reason) => ('inTheWay' in reason && !reason.inTheWay ? reason : []))
    .sort((a, b) => Number(a.kind === 'waiting') - Number(b.kind === 'waiting') || a.since - b.since)
    .map(({ row, since }) => ({
      text: `${nameOf(row)} has been unfinished since ${isoTime(since)}. It ${stateOf(row)}`,
      command: remedy(row),
    }));
}

function nameOf(row: UnfinishedRow): string {
  const { eventId, eventType, resourceId, version } = row;
  if (isRequest(row)) return `A ${eventType === RESYNC ? 'resync' : 'check'} of ${resourceId}`;
  if (isOfSubscription(row)) return `${eventId}, at version ${version} of ${resourceId},`;
  return `The event about ${summaryOf(row).member ?? resourceId}`;
}

function stateOf({ state, retry, error }: UnfinishedRow): string {
  if (!retry) return 'has yet to run.';
  return state === 'failed' ? `has failed: ${error}` : `is failing, and will be tried again: ${error}`;
}

function remedy({ state, eventId }: UnfinishedRow): string[] {
  return ['events', { held: 'release', failed: 'replay', pending: 'show' }[state], eventId];
}

function aboutRefused(reasons: readonly Reason[]): Finding[] {
  const rows = reasons.flatMap((reason) => (reason.kind === 'refused' ? reason.row : []));
  const last = rows.sort((a, b) => a.receivedAt - b.receivedAt).at(-1);
  if (!last) return [];
  const { status } = summaryOf(last);
  const text = `${count(rows.length, 'event')} went to the quarantine and never ran, since ${isoTime(rows[0]?.receivedAt)}. The latest${status ? ` says ${status}` : ''}: ${last.reason}`;
  return [{ text, command: ['events', 'show', last.eventId] }];
}

function aboutLostActivation({ subscriptionId, head: { startedWithoutActivation: version } }: Subject): Finding[] {
  if (version === undefined) return [];
  return [
    { text: `${subscriptionId} started at version ${version} without its activation, whose reaction has never run.` },
  ];
}

function whyNotActive({ subscriptionId, subscription, head }: Subject): Finding {
  if (!subscription)
    return { text: `${subscriptionId} ${head.version === undefined ? 'has no state yet' : 'was erased'}.` };
  const since = isoTime(readTime(subscription.status_effective_at))?.replace('.000Z', 'Z');
  const reason = textOf(subscription.reason_code);
  return {
    text: `${subscriptionId} is ${subscription.status}${since ? ` since ${since}` : ''}${reason ? ` (${reason})` : ''}.`,
  };
}
