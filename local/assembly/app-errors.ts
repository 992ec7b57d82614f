/** What a failed app printed, without the source line that Node puts above an uncaught error or the frames below it. */
export function errorMessageIn(output: string): string[] {
  const lines = output
    // A library's file and line, its source, which may be minified, and the line that points into it.
    .replace(/^(?:node:|.*node_modules).*:\d+\r?\n.*\r?\n[ \t^]*\r?\n/gm, '')
    // The frames, and the error's own fields after the last one.
    .replace(/^\s+at .* \{\r?\n(?:\s.*\r?\n)*?\}/gm, '')
    .split(/\r?\n/);
  const start = lines.findIndex((line) => /^(\w*Error\b|«\w+»)/.test(line));
  return lines.slice(Math.max(0, start)).filter((line) => line.trim() && !/^(\s+(at |\.\.\.)|Node\.js v)/.test(line));
}
