import { readTime } from '../../../../core/protocol/time';
import { BadValue } from '../../../mistakes';

const MISREADINGS: readonly (readonly [form: RegExp, problem: string])[] = [
  [
    /^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b/,
    'is in a form that has the day first in some countries, and the month in others',
  ],
  [/^\d{5}([.,]\d+)?$/, "looks like a spreadsheet's count of days"],
  [/^\d{12,13}$/, 'looks like milliseconds'],
];

/** As ISO 8601 in UTC. */
export function requireTime(field: string, value: unknown): string {
  const time = readTime(value);
  if (time !== undefined) return new Date(time).toISOString().replace('.000Z', 'Z');
  const [, problem = 'cannot be read as a time'] = MISREADINGS.find(([form]) => form.test(String(value))) ?? [];
  throw new BadValue(field, value, `${problem}. Format the column as yyyy-mm-dd, or give an ISO time or Unix seconds`);
}
