// Times and durations as an operator types them, at the command line or in the inspector. What is not one gives NaN.
const UNIT: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const TIME_FORMS =
  'Give a time ago (6h), a UTC date (2026-10-06), a time with a zone (2026-10-06T09:00Z) or Unix seconds.';

export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,6}) ?([smhd])$/i.exec(text) ?? [];
  return Number(amount) * (UNIT[unit.toLowerCase()] ?? Number.NaN);
}

/** A time without a zone is refused: the operator and the logs may not be in the same one. */
export function parseTime(text: string): number {
  if (/^\d{10}$/.test(text)) return Number(text) * 1000;
  const [, day] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d))?$/.exec(text) ?? [];
  // Date.parse would take February 30 for a day in March.
  const exists = day && new Date(day).toJSON()?.startsWith(day);
  return exists ? Date.parse(text) : Date.now() - parseDuration(text);
}

/** A date alone takes in that whole day, so that the start and the end of a period can name the same one. */
export function parseEndTime(text: string): number {
  return parseTime(text) + (/^\d{4}-\d\d-\d\d$/.test(text) ? parseDuration('1d') - 1 : 0);
}
