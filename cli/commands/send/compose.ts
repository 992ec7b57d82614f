// Makes the events that `gvhook send` sends.

import { UserError } from '../../../core/errors';
import { readText } from '../../../core/files';
import { sha256 } from '../../../core/protocol/credentials';
import { ACCESS_CHANGED, AGENT_ACTION, isActivation, TEST_EVENT_PREFIX } from '../../../core/protocol/events';
import { type JsonObject, parseExact, stringifyExact } from '../../../core/protocol/exact-json';
import { activatedOn, exampleFor, membershipEvent, SYNTHETIC_CHANGE, uniqueId } from '../../../core/protocol/example';
import { isHeaderValue } from '../../../core/protocol/headers';
import type { Scope } from '../../../core/protocol/scope';
import { shownEvent } from '../../printed';
import { parseRecords } from '../../records';

export interface ComposeOptions {
  readonly eventId?: string;
  readonly type?: string;
  readonly subscription?: string;
  readonly resourceVersion?: number;
  readonly set?: readonly string[];
  readonly membership?: boolean;
  readonly test?: boolean;
  readonly callback?: boolean;
  readonly sequence?: readonly number[];
  readonly skip?: readonly number[];
  readonly duplicates?: number;
  readonly shuffle?: boolean;
  readonly seed?: string;
}

/** Fields that stand in both the envelope and `data`. Setting one sets the other, unless that is set too. */
const TWINS = [
  ['resource_id', 'data.id'],
  ['resource_version', 'data.resource_version'],
  ['tenant_id', 'data.organization_id'],
] as const;

export function compose(file: string | undefined, options: ComposeOptions, scope: Scope | undefined): JsonObject[] {
  const callback = options.callback ? { event_id: uniqueId('evt_'), event_type: AGENT_ACTION } : undefined;
  if (file && options.membership) throw new UserError('--membership makes its own event. Leave out the file.');
  const example = activatedOn(Date.now(), exampleFor(scope));
  const membership = membershipEvent({ tenant_id: String(example.tenant_id), occurred_at: example.occurred_at });
  const isMembership = options.membership || options.type === ACCESS_CHANGED;
  const bases = file ? readEvents(file, options) : [callback ?? (isMembership ? membership : example)];
  const { sequence, skip = [], duplicates = 0 } = options;
  // A sequence on the example starts a subscription of its own, so that it does the same every time.
  const subscription = options.subscription ?? (sequence && !file && !isMembership ? uniqueId('sub_') : undefined);
  const versions = sequence?.filter((version) => !skip.includes(version)) ?? [options.resourceVersion];
  if (skip.length > 0 && !sequence) throw new UserError('--skip leaves versions out of a sequence. Add --sequence.');
  if (versions.length === 0) throw new UserError('--skip leaves nothing of the sequence to send.');

  const events = bases.flatMap((base) =>
    versions.map((version) => {
      const stem = options.test
        ? uniqueId(TEST_EVENT_PREFIX)
        : (options.eventId ?? base.event_id ?? callback?.event_id);
      const isLater = sequence && version !== sequence[0] && isActivation(String(base.event_type));
      const fields = {
        event_id: sequence ? `${stem}_v${version}` : stem,
        event_type: options.type ?? callback?.event_type ?? (isLater ? SYNTHETIC_CHANGE : undefined),
        resource_id: subscription,
        resource_version: version,
      };
      return edited(base, fields, options.set ?? []);
    }),
  );
  const all = events.flatMap((event) => Array<JsonObject>(duplicates + 1).fill(event));
  // The first stays first: an activation at a later version would start the subscription there.
  return options.shuffle ? [...all.slice(0, 1), ...shuffled(all.slice(1), options.seed ?? uniqueId(''))] : all;
}

function readEvents(file: string, { callback, type }: ComposeOptions): JsonObject[] {
  // Options can supply an event's id and type, and a callback's body may have any fields.
  const isTypical = (value: JsonObject): boolean =>
    'event_type' in value || 'data' in value || Boolean(callback) || type === AGENT_ACTION;
  const records = parseRecords(file, readText(file), { kind: 'events', unwrap: shownEvent, isTypical });
  return records.map(({ text }) => parseExact(text));
}

function shuffled<T>(items: readonly T[], seed: string): T[] {
  const keyed = items.map((item, at) => ({ item, key: sha256(`${seed} ${at}`) }));
  return keyed.sort((a, b) => a.key.compare(b.key)).map(({ item }) => item);
}

function edited(base: JsonObject, fields: JsonObject, assignments: readonly string[]): JsonObject {
  const event = parseExact(stringifyExact(base));
  const changes = new Map(Object.entries(fields).filter(([, value]) => value !== undefined));
  for (const assignment of assignments) {
    const [, path, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (!path) throw new UserError(`--set ${assignment} needs a path and a value, such as data.status=cancelled.`);
    changes.set(path, typedValue(text, valueAt(base, path)));
  }
  for (const pair of TWINS) {
    const given = pair.find((path) => changes.has(path));
    for (const path of pair) {
      if (given && !changes.has(path) && valueAt(base, path) !== undefined) changes.set(path, changes.get(given));
    }
  }
  for (const [path, value] of changes) assign(event, path, value);
  const unfit = ['event_id', 'event_type'].find((field) => !isHeaderValue(event[field]));
  if (unfit) throw new UserError(`The event needs an ${unfit} of printable ASCII, for its header. Add one with --set.`);
  return event;
}

/** An array too, whose keys are its indexes. */
function isContainer(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null;
}

function valueAt(event: JsonObject, path: string): unknown {
  return path.split('.').reduce<unknown>((value, key) => (isContainer(value) ? value[key] : undefined), event);
}

/** JSON if it reads as JSON, except that digits which replace text stay text. */
function typedValue(text: string, replaced: unknown): unknown {
  try {
    const isText = typeof JSON.parse(text) === 'number' && stringifyExact(replaced ?? null).startsWith('"');
    return isText ? text : parseExact(text);
  } catch {
    return text;
  }
}

function assign(object: JsonObject, path: string, value: unknown): void {
  const [key = '', ...rest] = path.split('.');
  const member = Object.hasOwn(object, key) && isContainer(object[key]) ? object[key] : {};
  if (rest.length > 0) assign(member, rest.join('.'), value);
  Object.defineProperty(object, key, {
    value: rest.length > 0 ? member : value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}
