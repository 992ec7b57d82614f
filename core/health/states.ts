// Subscriptions whose state, ours or the user's own, may be wrong.
import { count } from '../count';
import type { Flag, FlagKind } from '../store/flags';
import { subscriptionStream } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { HeadFields } from '../store/subscriptions';
import { type Check, check, seeRunbook } from './check';

export const MAX_COUNTED = 100;
const MAX_NAMED = 3;
/** So that the alarm's cause can be found even if it has been settled. */
const CONTRADICTIONS_FOR = 7 * 24 * 3_600_000;

export interface StateSources extends StreamStores {
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly hidesErrors?: boolean;
}

export async function checkStates(stores: StateSources, now: number): Promise<Check[]> {
  const [misfiled, unseen, contradictions] = await Promise.all([
    holding(stores, 'misfiled', (flag, head) => flag.version > (head.version ?? -1)),
    holding(stores, 'unseen', (flag, head) => head.unseen === flag.eventId),
    holding(
      stores,
      'contradiction',
      (flag, head) =>
        head.contradiction?.eventId === flag.eventId ||
        flag.at > Math.max(head.replaced?.at ?? 0, now - CONTRADICTIONS_FOR),
    ),
  ]);
  const replay = (flags: readonly Flag[]): string =>
    ['gvhook events replay', ...flags.slice(0, MAX_NAMED).map(({ eventId }) => eventId), stores.target].join(' ');
  const resync = ['gvhook subscriptions resync', ...unseen.slice(0, MAX_NAMED).map((flag) => flag.resourceId)];
  const leftByUpgrade: Check = {
    name: 'misfiled',
    level: 'warn',
    detail: `An earlier release did not move the state for ${named(misfiled, 'event', (flag) => `${flag.eventId} of ${flag.resourceId}`)}.`,
    fix: replay(misfiled),
  };
  return [
    ...(misfiled.length > 0 ? [leftByUpgrade] : []),
    check({
      name: 'unseen',
      warnIf: unseen.length > 0,
      problem: `onChange may not have seen the state of ${named(unseen, 'subscription', (flag) => `${flag.resourceId} (${flag.eventId} was skipped)`)}.`,
      fix: `once the handler works, ${replay(unseen)}, or without the reaction: ${resync.join(' ')} ${stores.target}`,
      events: { ids: unseen.map(({ eventId }) => eventId) },
      ok: 'No skip has left a state that onChange has not seen.',
    }),
    check({
      name: 'contradictions',
      warnIf: contradictions.length > 0,
      problem: `The stored state was contradicted by ${named(contradictions, 'event', (flag) => `${flag.eventId} of ${flag.resourceId} (${flag.detail})`)}.`,
      fix: seeRunbook('Contradiction'),
      events: { ids: contradictions.map(({ eventId }) => eventId) },
      ok: 'No event has contradicted a stored state in the last 7 days.',
    }),
  ];
}

/** The flags that still hold, one for each event. */
async function holding(
  { flags, subscriptions }: StreamStores,
  kind: FlagKind,
  holds: (flag: Flag, head: HeadFields) => boolean,
): Promise<Flag[]> {
  const found = new Map<string, Flag>();
  for await (const flag of flags.list(kind, 0, MAX_COUNTED)) {
    const head = await subscriptions.head(subscriptionStream(flag.resourceId));
    if (holds(flag, head) && found.set(flag.eventId, flag).size >= MAX_COUNTED) break;
  }
  return [...found.values()];
}

export function named(flags: readonly Flag[], noun: string, name: (flag: Flag) => string): string {
  const number = `${flags.length >= MAX_COUNTED ? 'at least ' : ''}${count(flags.length, noun)}`;
  return `${number}: ${flags.slice(0, MAX_NAMED).map(name).join(', ')}${flags.length > MAX_NAMED ? ', and more' : ''}`;
}
