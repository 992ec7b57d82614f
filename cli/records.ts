import { UserError } from '../core/errors';
import { type FileKind, refuseOtherKinds, startsAsJson } from '../core/file-kind';
import { type Json, parseBody } from '../core/protocol/body';
import type { JsonObject } from '../core/protocol/exact-json';
import { isRefusal, type Refusal } from '../core/protocol/refusal';
import { checkBodySize } from '../core/protocol/request';
import { BadValue, Mistakes } from './mistakes';

export interface FileRecord extends Json {
  /** Where the record starts. */
  readonly line: number;
}

interface Piece {
  readonly line: number;
  readonly text: string;
}

interface ReadOptions {
  /** What the file should hold. */
  readonly kind: FileKind;
  /** False for a record that passes `check`, and may yet come from a file of another kind. */
  isTypical?(value: JsonObject): boolean;
  /** Throws a `Refusal` or a `BadValue` for a record that is wrong. */
  check?(record: FileRecord): void;
  /** Takes the record out of what another command printed. Undefined passes it over. */
  unwrap?(text: string): string | undefined;
}

/**
 * The objects in a file of JSON (one object, or an array of them) or JSON Lines. It checks every one, with `check` too,
 * and fails with the line of each mistake.
 */
export function parseRecords(path: string, content: string, options: ReadOptions): FileRecord[] {
  const { kind, check, isTypical = () => true, unwrap = (text) => text } = options;
  const checkKind = (): void => refuseOtherKinds(path, content, [kind, 'json']);
  if (!startsAsJson(content)) checkKind();
  const mistakes = new Mistakes(path);
  const pieces = split(content, path);
  const records = pieces.flatMap(({ line, text }) => {
    try {
      const unwrapped = unwrap(text);
      if (unwrapped === undefined) return [];
      const bytes = Buffer.from(unwrapped);
      checkBodySize(bytes);
      const parsed = { line, ...parseBody(bytes) };
      check?.(parsed);
      return parsed;
    } catch (error) {
      if (error instanceof BadValue) mistakes.add(`line ${line}`, error.message, `${error.field} ${error.problem}`);
      else if (isRefusal(error)) mistakes.add(...describe(error, { line, text }));
      else throw error;
      return [];
    }
  });
  if (!records[0] || !isTypical(records[0].value)) checkKind();
  mistakes.throwIfAny();
  if (pieces.length === 0) throw new UserError(`${path} holds no records. Give it JSON or JSON Lines.`);
  return records;
}

function describe({ code, message }: Refusal, { line, text }: Piece): [place: string, message: string] {
  if (code === 'body_too_large')
    return [`line ${line}`, 'the record is over 256 KiB. If it wraps a list, give the list alone'];
  try {
    JSON.parse(text);
    return [`line ${line}`, message.replace(/^body /, 'the record ')];
  } catch (error) {
    const position = Number(/position (\d+)/.exec((error as Error).message)?.[1] ?? 0);
    return [`line ${line + text.slice(0, position).split('\n').length - 1}`, 'the record is not JSON'];
  }
}

function split(text: string, path: string): Piece[] {
  const lines = text.split(/\r\n?|\n/);
  const filled = lines.map((line, at) => ({ line: at + 1, text: line.trim() })).filter((piece) => piece.text);
  // In JSON Lines each line stands alone, so that one broken line hides no other.
  const whole = filled.filter((piece) => /^\{.*\}$/.test(piece.text));
  if (filled[0]?.text[0] !== '[' && whole.length * 2 >= filled.length) return filled;
  return topLevelValues(lines.join('\n'), path);
}

/** The members of an array, or objects that follow one another, found by their brackets. */
function topLevelValues(text: string, path: string): Piece[] {
  const pieces: Piece[] = [];
  const floor = text.trimStart().startsWith('[') ? 1 : 0;
  let line = 1;
  let depth = 0;
  let start = { line, index: 0 };
  for (const { 0: token, index } of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}\n]|[^\s,"[\]{}]+/g)) {
    if (token === '\n') {
      line++;
      continue;
    }
    const opens = token === '{' || token === '[';
    const closes = token === '}' || token === ']';
    if (depth <= floor && !closes) start = { line, index };
    if (opens) depth++;
    if (closes) depth--;
    if (depth < 0) throw new UserError(`${path}, line ${line}: this bracket closes nothing.`);
    const endsValue = closes ? depth === floor : !opens && depth <= floor;
    if (endsValue) pieces.push({ line: start.line, text: text.slice(start.index, index + token.length) });
  }
  if (depth > 0) throw new UserError(`${path}, line ${start.line}: a bracket is never closed. Is the file cut short?`);
  return pieces;
}
