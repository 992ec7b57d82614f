import { UserError } from '../core/errors';
import { count, warn } from './terminal/terminal';

const MAX_LINES = 100;
const MAX_ALIKE = 5;
const MAX_QUOTED = 60;

/** A value in the user's file that cannot be used. Unlike a `Refusal`, it shows the value. */
export class BadValue extends Error {
  constructor(
    readonly field: string,
    readonly value: unknown,
    readonly problem: string,
  ) {
    super(`${field} ${quoted(value)} ${problem}`);
  }
}

export function quoted(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}...` : text;
}

/** Gathers a file's mistakes, so that one run reports them all. Of those that are alike, it lists the first few. */
export class Mistakes {
  private readonly lines: string[] = [];
  private readonly groups = new Map<string, { size: number; lastListed: string; last: string }>();
  private total = 0;

  constructor(private readonly path: string) {}

  /** Mistakes with the same `group` are alike. */
  add(place: string, message: string, group = message): void {
    const { size = 0, lastListed = place } = this.groups.get(group) ?? {};
    const isListed = size < MAX_ALIKE;
    this.groups.set(group, { size: size + 1, lastListed: isListed ? place : lastListed, last: place });
    if (isListed) this.lines.push(`${this.path}, ${place}: ${message}`);
    this.total++;
  }

  throwIfAny(): void {
    if (this.total === 0) return;
    const unlisted = [...this.groups.values()]
      .filter(({ size }) => size > MAX_ALIKE)
      .map(({ size, lastListed, last }) => `${this.path}: ${size - MAX_ALIKE} more like ${lastListed}, up to ${last}`);
    warn(...[...this.lines, ...unlisted].slice(0, MAX_LINES));
    throw new UserError(
      `Nothing was done. Fix the ${count(this.total, 'mistake')} in ${this.path} and run this again.`,
    );
  }
}
