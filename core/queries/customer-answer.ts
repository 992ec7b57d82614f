// Answers "why is this customer locked out?" in plain words.
import { count } from '../count';
import type { CustomerFacts } from './customer';
import { textOf } from './event-summary';
import type { VersionLine } from './version-line';

export interface Finding {
  readonly text: string;
  /** The arguments of the gvhook command to run next. */
  readonly command?: readonly string[];
}

export interface Answer {
  readonly headline: string;
  readonly findings: readonly Finding[];
}

const PAUSED: Finding = { text: 'The receiver is paused, so no event runs.', command: ['resume'] };

export function answerFor(facts: CustomerFacts, now: number): Answer {
  const { organizationId: id, subscriptions } = facts;
  const doubts = [...subscriptions.flatMap((line) => doubtAbout(line, now) ?? []), ...aboutOtherEvents(facts)];
  const isActive = subscriptions.some(({ subscription }) => subscription?.status === 'active');
  const findings = [...(facts.paused ? [PAUSED] : []), ...doubts];

  if (subscriptions.length === 0 && doubts.length === 0) {
    const text =
      "Check the id, and the Console's delivery log. A subscription from before this receiver needs an import.";
    return { headline: `No subscription of ${id} is known here.`, findings: [...findings, { text }] };
  }
  const standing = `${id} has ${isActive ? 'an' : 'no'} active subscription`;
  if (doubts.length > 0) return { headline: `${standing} on record, but the record may be out of date.`, findings };
  const headline = `${standing}, and nothing is waiting.`;
  if (!isActive) return { headline, findings: [...findings, ...subscriptions.map(whyNotActive)] };
  return { headline, findings: [...findings, lookElsewhere('--organization', id)] };
}

/** The same question, of one subscription. */
export function answerForSubscription(line: VersionLine, isPaused: boolean, now: number): Answer {
  const { subscriptionId: id, subscription } = line;
  const pause = isPaused ? [PAUSED] : [];
  const doubt = doubtAbout(line, now);
  const standing = `${id} is ${subscription?.status === 'active' ? 'active' : 'not active'}`;
  if (doubt)
    return { headline: `${standing} on record, but the record may be out of date.`, findings: [...pause, doubt] };
  const why = subscription?.status === 'active' ? lookElsewhere(id) : whyNotActive(line);
  return { headline: `${standing}, and nothing is waiting.`, findings: [...pause, why] };
}

function lookElsewhere(...selection: string[]): Finding {
  const text =
    'If they are locked out, look at membership or at your own records. This gives onChange the state again:';
  return { text, command: ['subscriptions', 'resync', ...selection] };
}

function doubtAbout(line: VersionLine, now: number): Finding | undefined {
  return blocked(line) ?? skipped(line) ?? overdue(line, now);
}

function skipped({ subscriptionId, unseen }: VersionLine): Finding | undefined {
  if (unseen === undefined) return undefined;
  return {
    text: `${unseen} was skipped, so your own records may not have the state of ${subscriptionId}.`,
    command: ['subscriptions', 'resync', subscriptionId],
  };
}

function blocked({ subscriptionId, blocker, steps }: VersionLine): Finding | undefined {
  if (!blocker) return undefined;
  const { eventId, version, state, reason } = blocker;
  const newest = steps.findLast((step) => 'status' in step);
  const pending = reason ? 'is failing, and will be tried again' : 'has yet to run';
  const what = { held: 'is held', failed: 'has failed' }[state as string] ?? pending;
  const outcome = newest && 'status' in newest && newest.status ? ` Its newest event says ${newest.status}.` : '';
  return {
    text: `${subscriptionId} is behind.${outcome} Version ${version} ${what}${reason ? `: ${reason}` : '.'}`,
    command: ['events', { held: 'release', failed: 'replay' }[state as string] ?? 'show', eventId],
  };
}

function overdue({ subscriptionId, subscription }: VersionLine, now: number): Finding | undefined {
  const end = textOf(subscription?.current_period_end);
  if (subscription?.status !== 'active' || !end || !(Date.parse(end) < now)) return undefined;
  return {
    text: `The period of ${subscriptionId} ended at ${end}, and no renewal or cancellation has come.`,
    command: ['subscriptions', 'reconcile', subscriptionId],
  };
}

function aboutOtherEvents({ quarantined, membership }: CustomerFacts): Finding[] {
  const findings: Finding[] = [];
  const refused = quarantined.events.at(-1);
  if (refused) {
    const many = `${quarantined.hasEarlier ? 'More than ' : ''}${count(quarantined.events.length, 'event')}`;
    const text = `${many} went to the quarantine and never ran. The latest: ${refused.reason}`;
    findings.push({ text, command: ['events', 'show', refused.eventId] });
  }
  const stuck = membership.events.findLast(({ state }) => state === 'failed' || state === 'pending');
  if (stuck) {
    const text = `The event about ${stuck.member ?? stuck.resourceId} is ${stuck.state}${stuck.reason ? `: ${stuck.reason}` : '.'}`;
    findings.push({ text, command: ['events', 'show', stuck.eventId] });
  }
  return findings;
}

function whyNotActive({ subscriptionId, subscription, version }: VersionLine): Finding {
  if (!subscription) return { text: `${subscriptionId} ${version === null ? 'has no state yet' : 'was erased'}.` };
  const [since, reason] = [textOf(subscription.status_effective_at), textOf(subscription.reason_code)];
  return {
    text: `${subscriptionId} is ${subscription.status}${since ? ` since ${since}` : ''}${reason ? ` (${reason})` : ''}.`,
  };
}
