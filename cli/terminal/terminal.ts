import { UserError } from '../../core/errors';
import { stringifyExact } from '../../core/protocol/exact-json';
import { type Stream, write } from './streams';

export { count } from '../../core/count';
export { isoTime } from '../../core/iso-time';

export interface OutputOptions {
  readonly json?: boolean;
}

export interface ConfirmOptions extends OutputOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const MAX_LISTED = 20;
/** A longer value sticks out, so that it does not pad every other line. */
const MAX_COLUMN_WIDTH = 120;

/** Control characters, line separators, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

/** Text from an event as one harmless line. The escapes are JSON's, so JSON keeps its meaning. */
export function safe(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Each argument is one line. */
export function print(...lines: string[]): void {
  printLines(lines);
}

export function printLines(lines: readonly string[], stream: Stream = process.stdout): void {
  void write(stream, asText(lines));
}

export function asText(lines: readonly string[]): string {
  return lines.map((line) => `${safe(line)}\n`).join('');
}

export function warn(...lines: string[]): void {
  printLines(lines, process.stderr);
}

export function jsonLines(value: unknown): string[] {
  return stringifyExact(value, 2).split('\n');
}

/** Prints `value` for `--json`, and otherwise what `describe` makes of it. */
export function output<T>({ json }: OutputOptions, value: T, describe: (value: T) => readonly string[]): void {
  printLines(json ? jsonLines(value) : describe(value));
}

/** A list that is in memory, with `--json` as one item a line. list.ts prints those of any length. */
export function outputList<T>({ json }: OutputOptions, items: readonly T[], describe: () => readonly string[]): void {
  const last = items.length - 1;
  printLines(
    json ? ['[', ...items.map((item, at) => `  ${stringifyExact(item)}${at < last ? ',' : ''}`), ']'] : describe(),
  );
}

/** Lines of aligned columns. To line up several calls, give each the same `widths`, which grow as needed. */
export function columns(rows: readonly (readonly unknown[])[], widths: number[] = []): string[] {
  const cells = rows.map((row) => row.map((cell) => safe(String(cell ?? '-'))));
  for (const row of cells)
    for (const [at, cell] of row.entries())
      widths[at] = Math.max(widths[at] ?? 0, Math.min(cell.length, MAX_COLUMN_WIDTH));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** The lines for the first items of a long list, and one that counts the rest. */
export function firstFew<T>(items: readonly T[], describe: (shown: readonly T[]) => readonly string[]): string[] {
  const rest = items.length - MAX_LISTED;
  return [...describe(items.slice(0, MAX_LISTED)), ...(rest > 0 ? [`  and ${rest} more`] : [])];
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

async function askYesNo(message: string): Promise<void> {
  const { confirm } = await import('@clack/prompts');
  const answer = await confirm({ message, initialValue: false, output: process.stderr });
  if (answer !== true) throw new UserError('Stopped at your request.');
}

export async function askHidden(message: string): Promise<string> {
  const { password } = await import('@clack/prompts');
  const answer = await password({ message, output: process.stderr });
  if (typeof answer !== 'string') throw new UserError('Stopped at your request.');
  return answer;
}

/** Says what a command will do, and asks. False for a dry run. */
export async function agree({ yes, dryRun, json }: ConfirmOptions, plan: readonly string[]): Promise<boolean> {
  const shown = await write(json ? process.stderr : process.stdout, asText(plan));
  if (dryRun) return false;
  if (!shown) throw new UserError('Nothing was changed: the plan could not be shown.');
  if (yes) return true;
  if (!isInteractive())
    throw new UserError('Nothing was changed: there is no terminal to ask at. Add --yes to go ahead.');
  await askYesNo('Go ahead?');
  return true;
}
