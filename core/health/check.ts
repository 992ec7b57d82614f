import type { EventFilter } from '../queries/event-filter';

/** A filter that takes in all of a finding's events. */
export interface Concerned extends EventFilter {
  /** The first hundred, where the check has read them. */
  readonly ids?: readonly string[];
}

/** One line of `gvhook doctor`. */
export interface Check {
  readonly name: string;
  /** `fail`: deliveries or events are not getting through. `warn`: they are, and something wants attention. */
  readonly level: 'ok' | 'warn' | 'fail';
  readonly detail: string;
  readonly fix?: string;
  /** The events that the problem is about. */
  readonly events?: Concerned;
  /** The subscriptions that it is about. */
  readonly subscriptionIds?: readonly string[];
}

/** What to report if something is well, and what if it is not. */
type Rule = {
  readonly name: string;
  readonly ok: string;
  readonly problem: string;
  readonly fix: string;
  readonly events?: Concerned;
  readonly subscriptionIds?: readonly string[];
} & ({ readonly failIf: boolean } | { readonly warnIf: boolean });

export function check(rule: Rule): Check {
  const { name, ok, problem, fix, events, subscriptionIds } = rule;
  const level = 'failIf' in rule ? rule.failIf && 'fail' : rule.warnIf && 'warn';
  return level ? { name, level, detail: problem, fix, events, subscriptionIds } : { name, level: 'ok', detail: ok };
}

export function isReady(checks: readonly Check[]): boolean {
  return checks.every(({ level }) => level !== 'fail');
}

/** An error's text may hold customers' data, and `doctor`'s output often ends in a CI log. */
export function shownError({ hidesErrors }: { readonly hidesErrors?: boolean }, text = '', command: string): string {
  if (!hidesErrors) return text;
  const [name = 'an error'] = /^[\w.$]*(Error|Exception|error)\b/.exec(text) ?? [];
  return `${name}. For its message, pass --show-errors or run: ${command}`;
}

/** A fix that points to a section of the runbook. */
export function seeRunbook(section: string): string {
  return `see "${section}" in docs/operating.md`;
}
