import { csvText } from '../../cli/terminal/csv';

test.each([
  '=1+1',
  '+1',
  '-1',
  '@SUM(A1)',
  ' =1',
  '＝1',
  '007',
  '12345678901234567890',
  '1e5',
  '2026-10-06',
  '1/2',
  'MAR1',
  'true',
  '#N/A',
])('a spreadsheet is told that %j is text', (value) => expect(csvText([[value]])).toBe(`"'${value}"\r\n`));

test('no value can start another cell or row', () => {
  expect(csvText([['a","=1', 'a\r=1', 'a;=1']])).toBe(`"a"",""=1","a\\u000d=1","a;'=1"\r\n`);
});

test('what a spreadsheet would not change is left as it is', () => {
  expect(csvText([['sub_1', 'été', 2, '2026-10-06T09:00:00.000Z', undefined]])).toBe(
    '"sub_1","été","2","2026-10-06T09:00:00.000Z",\r\n',
  );
});
