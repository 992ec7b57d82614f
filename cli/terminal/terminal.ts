import { UserError } from '../../core/errors';
import { stringifyExact } from '../../core/protocol/exact-json';
import { safe } from '../../core/text-lines';
import { type Stream, write } from './streams';

export { count } from '../../core/count';
export { isoTime } from '../../core/iso-time';
export { columns, firstFew, safe } from '../../core/text-lines';

export interface OutputOptions {
  readonly json?: boolean;
}

export interface ConfirmOptions extends OutputOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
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

/** For a command that runs until it is stopped: prints a message, or with `--json` one line that has `fields` too. */
export function announcer({ json }: OutputOptions): (message: string, fields?: object) => void {
  return (message, fields) => print(json ? JSON.stringify({ message, ...fields }) : message);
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
