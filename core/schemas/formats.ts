// A wrong 422 costs an event, so each format takes what its RFC allows and also what generators write under its name.
// Any other format is not checked. They are regular expressions, which Ajv writes into the validators.
import { fullFormats } from 'ajv-formats/dist/formats.js';

const LEAP_YEAR = String.raw`(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)`;
const DAY = String.raw`(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const DATE = String.raw`(?:\d{4}-${DAY}|${LEAP_YEAR}-02-29)`;
/** Python and .NET leave out the zone. Java leaves out seconds that are zero, and may add the zone's name. */
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::(?:[0-5]\d|60)(?:\.\d+)?)?(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?(?:\[[\w/+:-]+\])?`;
const amounts = (units: string): string => [...units].map((unit) => String.raw`(?:-?\d+(?:[.,]\d+)?${unit})?`).join('');
/** ISO 8601 with fractions and signs, or a .NET TimeSpan. */
const DURATION = String.raw`[+-]?P(?!$)${amounts('YMWD')}(?:T(?!$)${amounts('HMS')})?|-?(?:\d+\.)?\d\d:\d\d:\d\d(?:\.\d+)?`;
const whole = (source: string): RegExp => new RegExp(`^(?:${source})$`, 'i');

/** URL parsers leave brackets, bars and letters outside ASCII as they are. */
const URI = /^[a-z][a-z\d+.-]*:[^\x20\t\r\n]*$/i;

export const FORMATS: Record<string, RegExp> = {
  date: whole(DATE),
  time: whole(TIME),
  'date-time': whole(`${DATE}[T ]${TIME}`),
  duration: whole(DURATION),
  email: /^(?:"(?:[^"\\]|\\.)*"|[^\s@"]+)@[^\s@]+$/,
  hostname: /^(?=.{1,254}$)(?!-)[\w-]{1,63}(?:\.[\w-]{1,63})*\.?$/,
  uri: URI,
  url: URI,
  'uri-reference': /^[^\x20\t\r\n]*$/,
  /** With padding or without, in either alphabet, and on one line or several. */
  byte: /^[\w+/\r\n-]*(?:={1,2}\r?\n?)?$/,
  ...Object.fromEntries(
    (['uuid', 'ipv4', 'ipv6', 'json-pointer', 'relative-json-pointer'] as const).map((name) => [
      name,
      fullFormats[name] as RegExp,
    ]),
  ),
};
