// Subscriptions whose state, ours or the user's own, may be wrong.
import { count } from '../count';
import { flagsOfFinding, type StateFinding } from '../queries/findings';
import { firstOf } from '../queries/merge';
import type { Flag } from '../store/flags';
import type { StreamStores } from '../store/stores';
import { type Check, check, seeRunbook } from './check';

export const MAX_COUNTED = 100;
const MAX_NAMED = 3;

export interface StateSources extends StreamStores {
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly hidesErrors?: boolean;
}

export async function checkStates(stores: StateSources, now: number): Promise<Check[]> {
  const holding = (finding: StateFinding): Promise<Flag[]> =>
    firstOf(flagsOfFinding(stores, finding, now), MAX_COUNTED);
  const [misfiled, unseen, contradictions] = await Promise.all([
    holding('misfiled'),
    holding('unseen'),
    holding('contradictions'),
  ]);
  const replay = (flags: readonly Flag[]): string =>
    ['gvhook events replay', ...flags.slice(0, MAX_NAMED).map(({ eventId }) => eventId), stores.target].join(' ');
  const resync = ['gvhook subscriptions resync', ...unseen.slice(0, MAX_NAMED).map((flag) => flag.resourceId)];
  const leftByUpgrade: Check = {
    name: 'misfiled',
    level: 'warn',
    detail: `An earlier release did not move the state for ${named(misfiled, 'event', (flag) => `${flag.eventId} of ${flag.resourceId}`)}.`,
    fix: replay(misfiled),
    events: { finding: 'misfiled', ids: misfiled.map(({ eventId }) => eventId) },
  };
  return [
    ...(misfiled.length > 0 ? [leftByUpgrade] : []),
    check({
      name: 'unseen',
      warnIf: unseen.length > 0,
      problem: `onChange may not have seen the state of ${named(unseen, 'subscription', (flag) => `${flag.resourceId} (${flag.eventId} was skipped)`)}.`,
      fix: `once the handler works, ${replay(unseen)}, or without the reaction: ${resync.join(' ')} ${stores.target}`,
      events: { finding: 'unseen', ids: unseen.map(({ eventId }) => eventId) },
      ok: 'No skip has left a state that onChange has not seen.',
    }),
    check({
      name: 'contradictions',
      warnIf: contradictions.length > 0,
      problem: `The stored state was contradicted by ${named(contradictions, 'event', (flag) => `${flag.eventId} of ${flag.resourceId} (${flag.detail})`)}.`,
      fix: seeRunbook('Contradiction'),
      events: { finding: 'contradictions', ids: contradictions.map(({ eventId }) => eventId) },
      ok: 'No event has contradicted a stored state in the last 7 days.',
    }),
  ];
}

export function named(flags: readonly Flag[], noun: string, name: (flag: Flag) => string): string {
  const number = `${flags.length >= MAX_COUNTED ? 'at least ' : ''}${count(flags.length, noun)}`;
  return `${number}: ${flags.slice(0, MAX_NAMED).map(name).join(', ')}${flags.length > MAX_NAMED ? ', and more' : ''}`;
}
