/** Quotes a word of a suggested command. An id may hold any character, and the command is there to be pasted. */
export function forShell(word: string): string {
  return /^[\w.:@/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
