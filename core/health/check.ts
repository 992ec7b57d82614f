/** One line of `gvhook doctor`. */
export interface Check {
  readonly name: string;
  /** `fail`: deliveries or events are not getting through. `warn`: they are, and something wants attention. */
  readonly level: 'ok' | 'warn' | 'fail';
  readonly detail: string;
  readonly fix?: string;
}

/** What to report if something is well, and what if it is not. */
export type Rule = {
  readonly name: string;
  readonly ok: string;
  readonly problem: string;
  readonly fix: string;
} & ({ readonly failIf: boolean } | { readonly warnIf: boolean });

export function check(rule: Rule): Check {
  const { name, ok, problem, fix } = rule;
  const level = 'failIf' in rule ? rule.failIf && 'fail' : rule.warnIf && 'warn';
  return level ? { name, level, detail: problem, fix } : { name, level: 'ok', detail: ok };
}

export function isReady(checks: readonly Check[]): boolean {
  return checks.every(({ level }) => level !== 'fail');
}

/** A fix that points to a section of the runbook. */
export function seeRunbook(section: string): string {
  return `see "${section}" in docs/operating.md`;
}
