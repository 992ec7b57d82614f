// The shape of every query and body.
import * as z from 'zod';
import { EVENT_STATES, FINDING_NAMES } from '../../core/queries/event-filter';
import { Problem } from './problem';

const MAX_IDS = 100;
const MAX_PAUSE = 365 * 86_400_000;
/** Later than this, a story's dates would not fit a year of four digits. */
const LAST_START = Date.UTC(9999, 0);

const text = z.string().min(1).max(512);
const whole = z.int().min(0);
const states = z.array(z.enum(EVENT_STATES)).min(1);
const ids = z.array(text).max(10 * MAX_IDS);

// A query holds only text.
const digits = z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(whole);
const flag = z.stringbool();
const list = z.string().transform((joined) => joined.split(','));
const byId = z.strictObject({ id: text });
const nothing = z.strictObject({});

const names = {
  type: text,
  subscription: text,
  organization: text,
  deliveryId: text,
  correlationId: text,
  finding: z.enum(FINDING_NAMES),
};

export const QUERIES = {
  pulse: nothing,
  health: z.strictObject({ probe: flag.optional() }),
  activity: z.strictObject({ range: z.enum(['1h', '24h', '7d']) }),
  events: z
    .strictObject({
      ...names,
      state: list.pipe(states),
      since: digits,
      until: digits,
      noticesOnly: flag,
      ids: list.pipe(z.array(text).max(MAX_IDS)),
      after: z
        .string()
        .max(1024)
        .regex(/^\d{16}\n/, 'expected the "next" of an earlier page')
        .refine((cursor) => Number.isSafeInteger(Number(cursor.slice(0, 16)))),
    })
    .partial(),
  event: byId,
  search: byId,
  subscription: z.strictObject({ id: text, below: digits.optional() }),
  customer: byId,
  unavailable: nothing,
  job: byId,
  samples: nothing,
  refusals: nothing,
};

const filter = z
  .strictObject({ ...names, state: states, since: whole, until: whole, noticesOnly: z.boolean() })
  .partial();

export const BODIES = {
  plan: z.discriminatedUnion('action', [
    z.strictObject({ action: z.enum(['replay', 'release', 'skip', 'readmit']), ids, filter: filter.optional() }),
    z.strictObject({
      action: z.enum(['resync', 'reconcile']),
      ids,
      organization: text.optional(),
      all: z.boolean().optional(),
      flagged: z.enum(['lapsed', 'unchecked']).optional(),
    }),
    z.strictObject({ action: z.literal('pause'), alarmAfter: whole.min(1000).max(MAX_PAUSE).optional() }),
    z.strictObject({ action: z.literal('resume') }),
  ]),
  run: z.strictObject({ planId: text }),
  send: z.strictObject({ event: z.string() }),
  story: z.strictObject({
    name: text,
    from: z.strictObject({ tag: z.hex().length(8), startedAt: whole.max(LAST_START), scene: whole }).optional(),
  }),
};

export function validated(schema: z.ZodType, value: unknown): unknown {
  const { data, error } = schema.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (!issue) return data;
  throw new Problem('bad request', `${issue.path.join('.') || 'The request'} is wrong. ${issue.message}.`);
}
