import { execSync } from 'node:child_process';
import { win32 } from 'node:path';
import { forShell } from '../../core/shell';

test.each(['sub_1', 'a b', "it's", '$HOME `pwd` "x"', 'a\\', '@a', ''])('a POSIX shell reads %j back', (word) => {
  expect(execSync(`printf '[%s]' ${forShell(word, 'linux')}`, { encoding: 'utf8' })).toBe(`[${word}]`);
});

test.each([
  ['sub_1', 'sub_1'],
  [win32.join('C:/Users/Ann Lee', '.gvhook'), String.raw`"C:\Users\Ann Lee\.gvhook"`],
  [win32.normalize('data/'), String.raw`"data\\"`],
  ["O'Neil", `"O'Neil"`],
  ['@list', '"@list"'],
  ['secret:gate=...', '"secret:gate=..."'],
  ['a"&b|$(c)%D%\n', '"a??b??(c)?D??"'],
])('for cmd.exe and PowerShell, %j is written %s', (word, quoted) => {
  expect(forShell(word, 'win32')).toBe(quoted);
});
