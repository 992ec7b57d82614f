// The one reading of a time in a subscription, such as its period's end. It is the same in every time zone.
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$/i;
/** From 1973 to 2286. A shorter number is more likely a spreadsheet's count of days, and a longer one milliseconds. */
const UNIX_SECONDS = /^\d{9,10}$/;

export function isBlank(value: unknown): value is null | undefined | '' {
  return value === undefined || value === null || value === '';
}

/** In milliseconds, from an ISO date or time, or from Unix seconds. Without a zone it is UTC. Undefined for all else. */
export function readTime(value: unknown): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim();
  if (UNIX_SECONDS.test(text)) return Number(text) * 1000;
  const [, date, clock = '00:00', hours = '+00', minutes = '00'] = ISO.exec(text) ?? [];
  const time = Date.parse(`${date}T${clock}${hours}:${minutes}`);
  // Date.parse takes 30 February for a day in March.
  return date && !Number.isNaN(time) && new Date(date).toISOString().startsWith(date) ? time : undefined;
}
