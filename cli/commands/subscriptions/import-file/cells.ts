// Reads one cell. It undoes what a spreadsheet or a database adds to a value, and refuses what they have damaged.
import { BadValue } from '../../../mistakes';
import { unmarked } from '../../../terminal/csv';
import { type Field, typeOf } from './fields';
import { requireTime } from './times';

type Damage = readonly [form: RegExp, problem: string];

const NO_VALUE = /^(|NULL|null|Null|\(null\)|\\N|None|NaN|N\/A|n\/a|[-–—])$/;
/** Three zeros after the mark may be thousands. */
const WHOLE_NUMBER = /^(\d{1,15})(?:[.,](?:0{1,2}|0{4,}))?$/;

const MONTH = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)';
const COPY_AGAIN = 'Format the column as text, and copy it again from its source';
const IF_RIGHT = 'If it is right, put an apostrophe before it';

const NOT_A_VALUE: readonly Damage[] = [
  [/^#+$/, 'is what a column shows when it is too narrow. Widen it and save again'],
  [/^(#[\p{Lu}_/0]+[!?]|#N\/A|#NV|Err:\d+)$/u, `is a spreadsheet's error. ${COPY_AGAIN}`],
  [/^=/, 'is a formula. Give its result'],
];

/** An apostrophe does not excuse these. */
const GARBLED: readonly Damage[] = [
  [
    /[\p{Cc}\u200b\u2060\ufeff\ufffd]|\\u[\da-f]{4}/u,
    'has a line break, or a hidden or lost character, in it. Type it again',
  ],
];

const CONVERTED: readonly Damage[] = [
  [/^\d+([.,]\d+E[+-]?|E[+-])\d+$/i, `was rounded as a number. ${COPY_AGAIN}`],
  [/^[1-9]\d{14}0+$/, `may have lost its digits past the fifteenth. ${COPY_AGAIN}. ${IF_RIGHT}`],
  [
    /^[$€£]?(\d{1,3}([,.'’\s]\d{2,3})*[,.'’\s]\d{3}([.,]\d+)?|\d+[.,]\d+)%?$/,
    `was formatted as a number. ${COPY_AGAIN}. ${IF_RIGHT}`,
  ],
  [
    new RegExp(
      `^(\\d\\d?[-/.]\\d\\d?[-/.]\\d{2,4}|\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?/\\d\\d?|\\d\\d?:\\d\\d(:\\d\\d)?|\\d\\d?[-. ]+${MONTH}([- ]\\d{2,4})?|${MONTH}[- ]\\d{2,4})([ T].*)?$`,
      'i',
    ),
    `was turned into a date, or is in the wrong column. ${COPY_AGAIN}. ${IF_RIGHT}`,
  ],
  [/^(TRUE|FALSE)$/, `is a spreadsheet's yes or no. Give GoodVision's value. ${IF_RIGHT}`],
];

const NOT_AN_ID: readonly Damage[] = [
  [/[\s@,;]/, `looks like a name, an address or a list. Give GoodVision's one id. ${IF_RIGHT}`],
];

const QUOTED: readonly Damage[] = [[/^["“”‘’]|["'“”‘’]$/, 'has a quotation mark left on it. Take it off']];

/** Without the spaces around it, including non-breaking and zero-width ones. */
export function trimmed(cell: string): string {
  return /[^\s\p{Cf}](?:.*[^\s\p{Cf}])?/su.exec(cell)?.[0] ?? '';
}

export function isEmpty(cell: string): boolean {
  return NO_VALUE.test(cell);
}

/** `cell` is trimmed. Undefined if it has no value. */
export function readCell(field: Field, cell: string): string | number | undefined {
  // Both ="007" and '007 tell a spreadsheet to keep the text, so it has not converted such a value.
  const text = trimmed(/^="(.*)"$/s.exec(cell)?.[1] ?? unmarked(cell));
  const wasKept = /^('|=".*"$)/s.test(cell);
  if (text === '' || isEmpty(cell)) return undefined;

  const refuse = (damages: readonly Damage[]): void => {
    const [, problem] = damages.find(([form]) => form.test(text)) ?? [];
    if (problem) throw new BadValue(field, text, problem);
  };
  if (!wasKept) refuse(NOT_A_VALUE);
  const type = typeOf(field);
  if (type === 'time') return requireTime(field, text);
  if (type === 'number') return wholeNumber(field, text);
  refuse(GARBLED);
  if (!wasKept) refuse(CONVERTED);
  if (type === 'id') refuse(wasKept ? QUOTED : [...QUOTED, ...NOT_AN_ID]);
  return text;
}

function wholeNumber(field: Field, text: string): number {
  const [, digits] = WHOLE_NUMBER.exec(text) ?? [];
  if (digits) return Number(digits);
  const problem = /^\d{1,3}[.,]\d{3}$/.test(text) ? 'may have thousands or decimals' : 'is not a whole number';
  throw new BadValue(field, text, `${problem}. Write it in digits alone, such as 1234`);
}
