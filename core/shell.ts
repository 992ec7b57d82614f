/**
 * What double quotes do not keep as text in both cmd.exe and PowerShell. A `.cmd` file, such as npx's, reads its
 * arguments a second time, and so the operators are here too.
 */
const UNQUOTABLE_ON_WINDOWS = /["“”„$`%!^&|<>\p{Cc}]/gu;

/**
 * Quotes a word of a suggested command. An id may hold any character, and the command is there to be pasted. On Windows
 * we cannot tell into which shell, so a character that one of them would act on becomes `?`.
 */
export function forShell(word: string, platform: NodeJS.Platform = process.platform): string {
  if (/^[\w.:/-][\w.:@/-]*$/.test(word)) return word;
  if (platform !== 'win32') return `'${word.replaceAll("'", "'\\''")}'`;
  // A backslash before the closing quote would escape it.
  return `"${word.replace(UNQUOTABLE_ON_WINDOWS, '?').replace(/\\+$/, '$&$&')}"`;
}
