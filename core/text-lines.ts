// Lines of plain text, as a plan or a result shows them in a terminal or on a page.
const MAX_LISTED = 20;
/** A longer value sticks out, so that it does not pad every other line. */
const MAX_COLUMN_WIDTH = 120;

/** Control characters, line separators, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

/** Text from an event as one harmless line. The escapes are JSON's, so JSON keeps its meaning. */
export function safe(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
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
