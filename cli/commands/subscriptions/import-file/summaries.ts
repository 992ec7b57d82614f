import type { Json } from '../../../../core/protocol/body';
import { checkSubscription } from '../../../../core/protocol/built-in-schema';
import type { Subscription } from '../../../../core/protocol/events';
import { contentDigest, type JsonObject, parseExact, stringifyExact } from '../../../../core/protocol/exact-json';
import { Refusal } from '../../../../core/protocol/refusal';
import { checkDataScope, type Scope } from '../../../../core/protocol/scope';
import { isBlank } from '../../../../core/protocol/time';
import { fieldNamed, TIME_FIELDS } from './fields';
import { requireTime } from './times';

export interface ImportScope extends Scope {
  readonly activeStatuses?: readonly string[];
}

/** The subscriptions of one file, CSV or JSON: completed, checked, and each at its highest version. */
export class Summaries {
  /** The ids that our own list shows without a state. */
  readonly stateless: string[] = [];
  private readonly seen = new Map<string, { text: string; place: string }>();
  private readonly newest = new Map<string, Json<Subscription>>();

  constructor(readonly scope: ImportScope) {}

  /** Throws a `Refusal` or a `BadValue`. `place` is its line or row. */
  add(given: Json, place: string): void {
    const { text, value } = withDefaults(given, this.scope);
    checkSubscription(value);
    checkDataScope(value, this.scope);
    for (const field of TIME_FIELDS) if (!isBlank(value[field])) requireTime(field, value[field]);
    const key = `${value.resource_version} ${value.id}`;
    const twin = this.seen.get(key);
    if (twin && contentDigest(twin.text) !== contentDigest(text)) {
      throw new Refusal('invalid_event', 'id', `is on ${twin.place} too, at the same version with other content`);
    }
    this.seen.set(key, { text, place });
    if ((this.newest.get(value.id)?.value.resource_version ?? -1) < value.resource_version)
      this.newest.set(value.id, { text, value });
  }

  all(): Json<Subscription>[] {
    return [...this.newest.values()];
  }
}

function withDefaults({ text, value }: Json, { applicationId, environment, productCodes }: Scope): Json {
  const defaults: JsonObject = {
    open_platform_application_id: applicationId,
    environment,
    ...(productCodes.length === 1 && { product_code: productCodes[0] }),
    // The stream takes 0 for "no version".
    resource_version: 0,
  };
  const missing = Object.entries(defaults).filter(([field]) => isBlank(value[field]));
  if (missing.length === 0) return { text, value };
  for (const [field] of missing) {
    // A default must not stand in for a value that is there under another name.
    const misnamed = Object.keys(value).find((key) => key !== field && fieldNamed(key) === field);
    if (misnamed) throw new Refusal('invalid_event', field, `is missing: rename "${misnamed}" to it`);
  }
  const added = Object.fromEntries(missing);
  return { text: stringifyExact({ ...parseExact(text, value), ...added }), value: { ...value, ...added } };
}
