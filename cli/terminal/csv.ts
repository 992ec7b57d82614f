// CSV has no types, and a spreadsheet guesses them even inside quotes. A leading apostrophe makes it keep the text.
import { stringify } from 'csv-stringify/sync';
import { safe } from './terminal';

/** Without it, Excel does not read the file as UTF-8. */
export const BYTE_ORDER_MARK = '\ufeff';

/** Formulas, numbers, amounts and most dates start with something other than a letter. The rest are these words. */
const GUESSED = /^\P{L}|^(true|false)\s*$|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./-]*\d/iu;
/** What a spreadsheet shows as it is written: a short whole number, and a time in UTC. */
const UNHARMED = /^(0|[1-9]\d{0,10}|\d{4}-\d\d-\d\dT[\d:.]+Z)$/;
/** Where the list separator is a semicolon, Excel starts a new cell after one. */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@])/g;
const MARK_AFTER_SEMICOLON = /;'(?=[\s"]*[=+\-@])/g;

export function csvText(rows: readonly (readonly unknown[])[]): string {
  return stringify(
    rows.map((row) => row.map(asCell)),
    { quoted: true, record_delimiter: 'windows' },
  );
}

/** A cell without the apostrophes that `csvText` puts in. */
export function unmarked(cell: string): string {
  return cell.replace(/^'/, '').replace(MARK_AFTER_SEMICOLON, ';');
}

function asCell(value: unknown): string {
  const text = safe(String(value ?? '')).replace(FORMULA_AFTER_SEMICOLON, ";'");
  return GUESSED.test(text) && !UNHARMED.test(text) ? `'${text}` : text;
}
