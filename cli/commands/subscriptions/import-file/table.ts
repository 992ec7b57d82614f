// Finds the table in a CSV file: its delimiter, its header and the rows below that.
import { CsvError, parse } from 'csv-parse/sync';
import { UserError } from '../../../../core/errors';
import { trimmed } from './cells';
import { fieldNamed } from './fields';

const DELIMITERS = [',', ';', '\t'];
const MAX_ROWS_TO_HEADER = 100;

export interface Row {
  /** As a spreadsheet counts. */
  readonly number: number;
  readonly cells: readonly string[];
}

export interface Table {
  /** The whole file. */
  readonly text: string;
  readonly delimiter: string;
  readonly header: Row;
  readonly rows: readonly Row[];
}

function countFields({ cells }: Row): number {
  return new Set(cells.flatMap((cell) => fieldNamed(cell) ?? [])).size;
}

/** A title may name a field or two as well, as in "Status, Plan". */
export function isHeader(row: Row): boolean {
  return countFields(row) > 2;
}

/** Undefined if no row looks like a header. A line such as `sep=;` counts as a title. */
export function findTable(path: string, text: string): Table | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    parseRows(text, delimiter, MAX_ROWS_TO_HEADER).rows.map((header) => ({ delimiter, header })),
  );
  const found =
    candidates.find(({ header }) => isHeader(header)) ??
    candidates.find(({ header }) => countFields(header) > 1) ??
    candidates.find(({ header }) => header.cells.length > 2 && countFields(header) > 0);
  if (!found) return undefined;
  const { rows, isWhole } = parseRows(text, found.delimiter);
  if (isWhole) return { ...found, text, rows: rows.slice(found.header.number) };
  throw new UserError(
    `${path}, row ${rows.length + 1}: a quotation mark is never closed, or is out of place. Mend it, or see if the file is cut short.`,
  );
}

/** The rows up to the first that cannot be read. */
function parseRows(text: string, delimiter: string, limit?: number): { rows: Row[]; isWhole: boolean } {
  const rows: Row[] = [];
  try {
    parse(text, {
      delimiter,
      to: limit,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      on_record: (cells: string[]) => void rows.push({ number: rows.length + 1, cells: cells.map(trimmed) }),
    });
    return { rows, isWhole: true };
  } catch (error) {
    if (error instanceof CsvError) return { rows, isWhole: false };
    throw error;
  }
}
