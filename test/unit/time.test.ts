import { readTime } from '../../core/protocol/time';

test.each([
  '2027-04-03',
  '2027-04-03T00:00:00Z',
  '2027-04-03T00:00:00.000000',
  '2027-04-03 00:00',
  '2027-04-03 00:00:00+00',
  '2027-04-03 00:00:00 UTC',
  '2027-04-03T05:30:00+05:30',
  '2027-04-02T19:00:00-0500',
  '1806710400',
  1806710400,
])('%j is read as the start of 3 April 2027 in UTC', (value) => {
  expect(readTime(value)).toBe(Date.UTC(2027, 3, 3));
});

test.each([
  '03/04/2027',
  'April 3, 2027',
  '2027-02-30',
  '2027-04-03T25:00',
  '46480',
  1806710400000,
  '1.8E+09',
  true,
  null,
])('%j is not read as a time', (value) => expect(readTime(value)).toBeUndefined());
