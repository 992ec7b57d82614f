/** With its `?`, or empty. A list is joined with commas, and what is unset or empty is left out. */
export function queryString(query: object): string {
  const pairs = Object.entries(query)
    .map(([name, value]): [string, string] => [name, String(value ?? '')])
    .filter(([, value]) => value !== '');
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}
