// Turns the rows of a table into subscriptions.
import { UserError } from '../../../../core/errors';
import { refuseOtherKinds } from '../../../../core/file-kind';
import { DEFAULT_ACTIVE_STATUSES } from '../../../../core/protocol/active';
import type { JsonObject } from '../../../../core/protocol/exact-json';
import { isRefusal, orRefusal } from '../../../../core/protocol/refusal';
import type { Scope } from '../../../../core/protocol/scope';
import { BadValue, Mistakes, quoted } from '../../../mistakes';
import { unmarked } from '../../../terminal/csv';
import { firstFew } from '../../../terminal/terminal';
import { isEmpty, readCell } from './cells';
import { type Field, fieldNamed, isWaitingColumn } from './fields';
import type { ImportScope, Summaries } from './summaries';
import { isHeader, type Row, type Table } from './table';

/** Where each field is in a row. */
type Columns = ReadonlyMap<Field, number>;

/** Adds each row to `summaries`, or fails with every mistake. Returns notes on what it left out. */
export function readSheet(path: string, table: Table, summaries: Summaries): string[] {
  const { header, rows } = table;
  const required = requiredFields(summaries.scope);
  const columns = findColumns(path, table, required);
  const isOurList = header.cells.some(isWaitingColumn);
  const mistakes = new Mistakes(path);
  const remarks: Row[] = [];
  const filled = rows.filter(({ cells }) => cells.some(Boolean));
  // If every row has more cells than the header, the empty ones at the end are only padding.
  const isPadded = filled.every((row) => row.cells.length > header.cells.length || isRemark(row, columns));
  const headings = fieldsOf(header);

  for (const row of filled) {
    const place = `row ${row.number}`;
    const cell = (field: Field): string => cellOf(row, columns, field);
    const report = (field: string, value: unknown, problem: string): void => {
      const heading = quoted(cellOf(header, columns, field as Field) || field);
      mistakes.add(`${place}, column ${heading}`, `${quoted(value)} ${problem}`, `${field} ${problem}`);
    };
    if (isHeader(row)) {
      if (fieldsOf(row) !== headings) mistakes.add(place, 'another table starts here. Give each its own file');
      continue;
    }
    if (isOurList && cell('id') && !cell('status') && !cell('organization_id')) {
      summaries.stateless.push(unmarked(cell('id')));
      continue;
    }
    if (isRemark(row, columns)) {
      remarks.push(row);
      continue;
    }
    const misshapen = shapeProblem(row, table, isPadded);
    if (misshapen) {
      mistakes.add(place, misshapen);
      continue;
    }

    const value: JsonObject = {};
    let isSound = true;
    for (const field of columns.keys()) {
      try {
        const read = readCell(field, cell(field));
        if (read !== undefined) value[field] = isOurList ? read : asReceiverSpells(field, read, summaries.scope);
        else if (required.includes(field)) throw new BadValue(field, cell(field), 'gives no value. Fill it in');
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        report(field, error.value, error.problem);
        isSound = false;
      }
    }
    if (!isSound) continue;
    const refusal = orRefusal(() => summaries.add({ text: JSON.stringify(value), value }, place));
    if (isRefusal(refusal))
      report(refusal.field, value[refusal.field], `${refusal.problem}. Correct it, or take the row out`);
  }
  mistakes.throwIfAny();
  if (filled.length === remarks.length) throw new UserError(`${path} has a header, and no subscriptions below it.`);
  return [
    ...noteOnUnknownColumns(table),
    ...firstFew(remarks, (shown) =>
      shown.map(
        ({ number, cells }) => `Passing over row ${number}, ${quoted(cells.find(Boolean))}: it is no subscription.`,
      ),
    ),
  ];
}

function requiredFields({ productCodes }: Scope): Field[] {
  return ['id', 'organization_id', 'status', ...(productCodes.length === 1 ? [] : (['product_code'] as const))];
}

function findColumns(path: string, { header, text }: Table, required: readonly Field[]): Columns {
  const { number, cells } = header;
  const columns = new Map<Field, number>();
  for (const [at, heading] of cells.entries()) {
    const field = fieldNamed(heading);
    if (!field) continue;
    const twin = columns.get(field);
    if (twin !== undefined) {
      throw new UserError(
        `${path}, row ${number}: the columns ${quoted(cells[twin])} and ${quoted(heading)} both mean ${field}. Remove or rename one.`,
      );
    }
    columns.set(field, at);
  }
  const missing = required.filter((field) => !columns.has(field));
  if (missing.length === 0) return columns;
  refuseOtherKinds(path, text, ['csv']);
  throw new UserError(
    `${path}, row ${number}: the header has no column ${missing.join(' or ')}. Add one for each, or rename one of ${quoted(cells.join(', '))}.`,
  );
}

function cellOf({ cells }: Row, columns: Columns, field: Field): string {
  return cells[columns.get(field) ?? -1] ?? '';
}

function fieldsOf({ cells }: Row): string {
  return cells.flatMap((cell, at) => (fieldNamed(cell) ? `${at} ${fieldNamed(cell)}` : [])).join();
}

/** A title, a comment or a total. A row with something like an id in it is none, however little else it has. */
function isRemark(row: Row, columns: Columns): boolean {
  const [first = '', ...others] = row.cells.filter(Boolean);
  if (/^(#|\/\/) /.test(first) && first === row.cells[0] && row.cells.length < columns.size) return true;
  if (/^((grand |sub)?totals?|sum|count):?$/i.test(first) && isEmpty(cellOf(row, columns, 'status'))) return true;
  if (others.length === 0) return !/^\S*[\d_]\S*$|[;\t].*[;\t]/.test(first.slice(0, 1000));
  return [...columns.keys()].every((field) => isEmpty(cellOf(row, columns, field)));
}

function shapeProblem({ cells }: Row, { header, delimiter }: Table, isPadded: boolean): string | undefined {
  const width = header.cells.length;
  if (cells.length > width && (!isPadded || cells.slice(width).some(Boolean))) {
    return `it has more cells than the header's ${width}. Put quotation marks around a value that has ${quoted(delimiter)} in it`;
  }
  // A stray quotation mark makes one cell of everything up to the next one. Prose has a space after its commas.
  const isRow = (line: string): boolean => line.split(delimiter).length >= width && !line.includes(`${delimiter} `);
  const hidesRows = cells.some((cell) =>
    cell
      .split(/[\r\n]/)
      .slice(1)
      .some(isRow),
  );
  return hidesRows ? 'a quotation mark is not closed, so the next rows are inside one cell. Close it' : undefined;
}

/** A spreadsheet capitalizes what is typed into it. */
function asReceiverSpells(field: Field, value: string | number, scope: ImportScope): string | number {
  const spellings: Partial<Record<Field, readonly string[]>> = {
    environment: [scope.environment],
    open_platform_application_id: [scope.applicationId],
    product_code: scope.productCodes,
    status: scope.activeStatuses ?? DEFAULT_ACTIVE_STATUSES,
  };
  const [only, ...others] =
    spellings[field]?.filter((each) => each.toLowerCase() === String(value).toLowerCase()) ?? [];
  return only && others.length === 0 ? only : value;
}

function noteOnUnknownColumns({ header, rows }: Table): string[] {
  const used = new Set<number>();
  for (const { cells } of rows) for (const [at, cell] of cells.entries()) if (cell) used.add(at);
  const names = header.cells.flatMap((heading, at) => {
    if (!heading) return used.has(at) ? `column ${at + 1}` : [];
    return fieldNamed(heading) || isWaitingColumn(heading) ? [] : quoted(heading);
  });
  return names.length > 0 ? [`These columns are not stored: ${names.join(', ')}.`] : [];
}
