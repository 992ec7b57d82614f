import './table.css';
import type { ComponentChildren, JSX } from 'preact';

export interface Column<Row> {
  readonly name: string;
  /** Shown in place of the name. */
  readonly header?: ComponentChildren;
  /** Goes on the header and on each cell. */
  readonly class?: string;
  cell(row: Row): ComponentChildren;
}

interface Props<Row> {
  /** The table's accessible name. */
  readonly label: string;
  readonly class?: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  rowKey(row: Row): string | number;
}

export function Table<Row>({ label, class: kind = '', columns, rows, rowKey }: Props<Row>): JSX.Element {
  return (
    <table class={`table ${kind}`} aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.name} scope="col" class={column.class}>
              {column.header ?? column.name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)}>
            {columns.map((column) => (
              <td key={column.name} class={column.class}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
