// The overview's health. A probe is made only on request, so its results are kept, each with its time.
import type { Check } from '../../core/health/check';
import type { Health } from '../api';
import type { Link } from './link';
import { health } from './reads';

const WORST_FIRST: readonly Check['level'][] = ['fail', 'warn', 'ok'];

export class Checkups {
  /** Has only the checks that the usual read does not make. */
  private lastProbe?: { readonly at: number; readonly deploys: number; readonly checks: readonly Check[] };

  constructor(private readonly link: Link) {}

  async read(withProbe = false): Promise<Health> {
    const { deploys } = this.link;
    const connected = await this.link.get();
    const checkedAt = connected.receiver.now();
    const { checks: usual } = await health(connected);
    const notUsual = ({ name }: Check): boolean => !usual.some((check) => check.name === name);
    if (withProbe && connected.canAct)
      this.lastProbe = { at: checkedAt, deploys, checks: (await health(connected, true)).checks.filter(notUsual) };
    // A probe says nothing about code that was deployed after it.
    const probe = this.lastProbe?.deploys === this.link.deploys ? this.lastProbe : undefined;
    const checks = [
      ...usual.map((check) => ({ ...check, checkedAt })),
      ...(probe?.checks.filter(notUsual).map((check) => ({ ...check, checkedAt: probe.at })) ?? []),
    ].sort((a, b) => WORST_FIRST.indexOf(a.level) - WORST_FIRST.indexOf(b.level));
    return { level: checks[0]?.level ?? 'ok', checkedAt, probedAt: probe?.at, checks };
  }
}
