// A gate or a debug page may repeat our request's headers: whole or in part, cut short, or escaped for JSON, HTML or a
// URL. So only letters and digits are compared, and any run of them that a value has too is hidden.

const RUN_LENGTH = 8;
const SHORTEST_PART = 4;

/** An escape, which is passed over as the punctuation that it stands for is, or else a letter or a digit. */
const ESCAPE_OR_LETTER = /%[\da-f]{2}|\\u[\da-f]{4}|\\x[\da-f]{2}|&#?\w{2,6};|([a-z\d])/gi;

export function hideEchoes(text: string, values: readonly string[]): string {
  const isHidden = new Uint8Array(text.length);
  const { letters, places } = lettersOf(text);
  for (const secret of values.flatMap(withParts)) {
    for (const at of placesOf(secret, text)) isHidden.fill(1, at, at + secret.length);
    for (const run of runsOf(lettersOf(secret).letters)) {
      for (const at of placesOf(run, letters)) isHidden.fill(1, places[at], Number(places[at + run.length - 1]) + 1);
    }
  }
  return text.replace(/./gs, (character, at: number) => {
    if (!isHidden[at]) return character;
    return isHidden[at - 1] ? '' : '[hidden]';
  });
}

/** A token follows its scheme, a cookie its name, and Basic's password is in base64. */
function withParts(value: string): string[] {
  const [, basic = ''] = /^Basic\s+(\S+)$/i.exec(value) ?? [];
  const parts = `${value} ${Buffer.from(basic, 'base64')}`.split(/[\s;,=:]+/);
  return [value, ...parts.filter(({ length }) => length >= SHORTEST_PART)];
}

function lettersOf(text: string): { readonly letters: string; readonly places: readonly number[] } {
  const found = [...text.matchAll(ESCAPE_OR_LETTER)].filter(([, letter]) => letter);
  return { letters: found.map(([letter]) => letter.toLowerCase()).join(''), places: found.map(({ index }) => index) };
}

function runsOf(letters: string): Set<string> {
  const length = Math.min(letters.length, RUN_LENGTH);
  const starts = length > 0 ? letters.length - length + 1 : 0;
  return new Set(Array.from({ length: starts }, (_, at) => letters.slice(at, at + length)));
}

function* placesOf(part: string, text: string): Iterable<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) yield at;
}
