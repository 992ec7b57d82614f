import { count } from '../../core/count';

test('a count has its thousands marked, and its noun in the plural unless it is one', () => {
  expect([0, 1, 1500].map((number) => count(number, 'event'))).toEqual(['0 events', '1 event', '1,500 events']);
});
