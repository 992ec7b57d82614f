// Issued patterns come from Python, Java, .NET, Go and PCRE. Ajv needs them in JavaScript's Unicode mode, and Node 20
// has no inline flags, atomic groups or possessive quantifiers.

const POSIX: Record<string, string> = {
  alnum: 'A-Za-z0-9',
  alpha: 'A-Za-z',
  ascii: '\\x00-\\x7f',
  blank: ' \\t',
  cntrl: '\\x00-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-\\/:-@\\[-`{-~',
  space: '\\s',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};
const ANCHORS: Record<string, string> = {
  '\\A': '^',
  '\\z': '$',
  '\\Z': '(?=\\n?$)',
  '\\R': '(?:\\r\\n|[\\n-\\r\\x85\\u2028\\u2029])',
};
const ESCAPE = String.raw`\\(?:[pPxu]\{[^}]*\}|[pP][A-Z]|x[\da-fA-F]{2}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[\da-fA-F]{4}|c[A-Za-z]|0[0-7]{0,2}|.)`;
const MEMBER = String.raw`\[:\w+:\]|${ESCAPE}|[^\]]`;
const QUANTIFIER = String.raw`(?:[*+?]|\{\d+(?:,\d*)?\}|\{,\d+\})[?+]?`;
const BACK_REFERENCE = String.raw`\\([1-9]\d*)|\\k<(\w+)>|\(\?P=(\w+)\)`;
const GROUP = String.raw`\(\?(?:#[^)]*\)|P?<\w+>|'\w+'|<?[=!]|>|[a-zA-Z-]*[:)])`;
// A first `]` is a member in other dialects, while `[^]` is any character in JavaScript.
const CLASS = String.raw`\[\^?(?:\](?=[^[\]]*\]))?(?:\[:\w+:\]|\\.|[^\]\\])*\]`;
const TOKEN = new RegExp([BACK_REFERENCE, ESCAPE, CLASS, GROUP, QUANTIFIER, '.'].join('|'), 'gsu');
/** How a dialect that reads UTF-16 units writes any character above U+FFFF. */
const SURROGATE_PAIR = /\[\\ud800-\\udbff\]\[\\udc00-\\udfff\]/gi;
const IS_QUANTIFIER = new RegExp(`^${QUANTIFIER}$`);

/** The pattern for the `u` flag. Throws if it has no such form. */
export function translatePattern(pattern: string): string {
  if (isValid(pattern) && pattern.search(SURROGATE_PAIR) < 0) return pattern;
  try {
    const quoted = pattern.replace(
      /\\Q(.*?)(?:\\E|$)|\\./gs,
      (all, text?: string) => text?.replace(/[^\w\x80-\uffff]/g, '\\$&') ?? all,
    );
    const source = translate(quoted.replace(SURROGATE_PAIR, '[\\u{10000}-\\u{10ffff}]'));
    new RegExp(source, 'u');
    return source;
  } catch (error) {
    throw new Error(`its pattern ${pattern} has no JavaScript form (${(error as Error).message.replace(/.*: /s, '')})`);
  }
}

function translate(pattern: string): string {
  const atoms: string[] = [];
  const open: { at: number; flags: string; isAtomic: boolean }[] = [];
  // Every group gets a name, since the groups that `atomic` adds would shift the numbers.
  const names: (string | undefined)[] = [];
  let flags = '';
  let added = 0;
  let inComment = false;
  const atomic = (source: string): string => `(?:(?=(?<a${++added}>${source}))\\k<a${added}>)`;

  for (const [token, number, name, pythonName] of pattern.matchAll(TOKEN)) {
    if (flags.includes('x') && (inComment || /^[\s#]$/.test(token))) {
      inComment = token === '#' || (inComment && token !== '\n');
    } else if (number || name || pythonName) {
      atoms.push(`\\k<g${number ?? names.indexOf(name ?? pythonName) + 1}>`);
    } else if (token.startsWith('(')) {
      if (token.startsWith('(?#')) continue;
      const [, on, off = '', end] = /^\(\?([a-zA-Z]*)-?([a-zA-Z]*)([:)])$/.exec(token) ?? [];
      if (/[^imsxu]/.test(on ?? '')) throw new Error(`unknown flag in ${token}`);
      if (end !== ')') open.push({ at: atoms.length, flags, isAtomic: token === '(?>' });
      if (end) flags = [...flags, ...(on ?? '')].filter((flag) => !off.includes(flag)).join('');
      const [, groupName] = /[<'](\w+)/.exec(token) ?? [];
      if (token === '(' || groupName) atoms.push(`(?<g${names.push(groupName)}>`);
      else if (end !== ')') atoms.push(end || token === '(?>' ? '(?:' : token);
    } else if (token === ')') {
      const group = open.pop();
      if (!group) throw new Error('unmatched )');
      const source = `${atoms.splice(group.at).join('')})`;
      atoms.push(group.isAtomic ? atomic(source) : source);
      flags = group.flags;
    } else if (IS_QUANTIFIER.test(token)) {
      const repeated = (atoms.pop() ?? '') + token.replace('{,', '{0,');
      atoms.push(/.\+$/.test(token) ? atomic(repeated.slice(0, -1)) : repeated);
    } else {
      atoms.push(single(token, flags));
    }
  }
  return atoms.join('');
}

/** A token that matches one character or one position. */
function single(token: string, flags: string): string {
  if (token === '.') return flags.includes('s') ? '[^]' : token;
  if (token === '^') return flags.includes('m') ? '(?<![^\\n])' : token;
  if (token === '$') return flags.includes('m') ? '(?![^\\n])' : token;
  if (/^(\||\\[bB]|\[|\\)$/.test(token)) return token;
  if (ANCHORS[token]) return ANCHORS[token];
  if (!token.startsWith('[')) {
    const source = withOtherCase(member(token), flags);
    return /^\w$/.test(source) ? source : `[${source}]`;
  }
  const [, negation, body = ''] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
  if (body.includes('&&[') || /-\[[^:]+$/.test(body.replace(/\\./g, ''))) throw new Error('a class within a class');
  const members = body.match(new RegExp(`${MEMBER}|\\]`, 'gsu')) ?? [];
  const isSet = (text: string | undefined): boolean => text === undefined || /^(\\[dDsSwWhpP]|\[:)/.test(text);
  let source = '';
  for (let at = 0; at < members.length; at++) {
    const [first = '', dash, last] = members.slice(at, at + 3);
    // Beside a set, as in [\w-.], a dash is only a dash.
    const isRange = dash === '-' && !isSet(first) && !isSet(last);
    source += isRange ? `${member(first)}-${member(last as string)}` : member(first);
    if (isRange) at += 2;
  }
  return `[${negation}${withOtherCase(source, flags)}]`;
}

/** A character or a set, as it is written inside a class. */
function member(token: string): string {
  const [, posix] = /^\[:(\w+):\]$/.exec(token) ?? [];
  const [, sign, property] = /^\\([pP])\{?([^}]+)/.exec(token) ?? [];
  if (posix) return POSIX[posix] ?? `\\p{${posix}}`;
  if (property) {
    // Java's \p{Alnum} and \p{IsLatin}, and Go's \p{Greek}.
    const bare = property.replace(/^Is/, '');
    const known = [bare, `Script=${bare}`].find((name) => isValid(`\\p{${name}}`));
    return (!known && sign === 'p' && POSIX[bare.toLowerCase()]) || `\\${sign}{${known ?? property}}`;
  }
  if (token === '\\h') return '\\t\\p{Zs}';
  if (token.startsWith('\\x{')) return token.replace('x', 'u');
  if (token.startsWith('\\0')) return `\\u{${Number.parseInt(token.slice(1), 8).toString(16)}}`;
  if (/^\\?[A-Za-z\d]/.test(token)) return token;
  const character = token.replace(/^\\/, '');
  return /[\\\][^-]/.test(character) ? `\\${character}` : character;
}

let casedLetters: string[] | undefined;

/** Under the `i` flag, the members and the letters that match them only because of it. */
function withOtherCase(members: string, flags: string): string {
  if (!flags.includes('i')) return members;
  casedLetters ??= Array.from({ length: 0x2200 }, (_, code) => String.fromCharCode(code)).filter((letter) =>
    /\p{Cased}/u.test(letter),
  );
  const [exact, anyCase] = [new RegExp(`[${members}]`, 'u'), new RegExp(`[${members}]`, 'iu')];
  return members + casedLetters.filter((letter) => anyCase.test(letter) && !exact.test(letter)).join('');
}

function isValid(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}
