// Turns what a user types into values. Each error says what would have worked.
import { InvalidArgumentError } from 'commander';
import { parseDuration, parseEndTime, parseTime, TIME_FORMS } from '../core/time-text';

const MAX_SEQUENCE = 100_000;

export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number ${max < Number.MAX_SAFE_INTEGER ? `from ${min} to ${max}` : `of ${min} or more`}.`,
    );
  };
}

export function duration(text: string): number {
  if (parseDuration(text) > 0) return parseDuration(text);
  throw new InvalidArgumentError('Give a duration such as 90s, 30m, 6h or 2d.');
}

export function time(text: string): number {
  return validTime(parseTime(text));
}

export function endTime(text: string): number {
  return validTime(parseEndTime(text));
}

function validTime(parsed: number): number {
  if (Number.isNaN(parsed)) throw new InvalidArgumentError(TIME_FORMS);
  return parsed;
}

export function versions(text: string): number[] {
  return text.split(',').flatMap((part) => {
    const [, from, to = from] = /^(\d{1,15})(?:(?:-|\.\.)(\d{1,15}))?$/.exec(part.trim()) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (length >= 1 && length <= MAX_SEQUENCE) return Array.from({ length }, (_, at) => Number(from) + at);
    throw new InvalidArgumentError(`Give versions such as 2-8 or 2,3,5, at most ${MAX_SEQUENCE} in a range.`);
  });
}

export function someOf(choices: readonly string[]): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => {
    const names = text.split(',').map((name) => name.trim().toLowerCase());
    if (names.every((name) => choices.includes(name))) return [...earlier, ...names];
    throw new InvalidArgumentError(`Give one or more of ${choices.join(', ')}.`);
  };
}

export function httpUrl(text: string): string {
  if (URL.canParse(text) && /^https?:$/.test(new URL(text).protocol)) return new URL(text).href;
  throw new InvalidArgumentError('Give a full URL, such as http://127.0.0.1:8787/webhooks/goodvision.');
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Collects the NAME=VALUE of an option that may be repeated. */
export function pairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give it as NAME=VALUE.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}
