// The fields of a subscription that a sheet can give, and the headings that name them.

/** An `id` is matched against events. `text` is only stored. */
export type FieldType = 'id' | 'text' | 'number' | 'time';

/** Each field's type, then its headings other than its own name. */
const FIELDS = {
  id: ['id', 'subscription id', 'subscription', 'sub id', 'resource id'],
  organization_id: ['id', 'organization', 'org id', 'org'],
  open_platform_application_id: ['text', 'application id', 'application', 'app id'],
  environment: ['text', 'env'],
  product_code: ['text', 'product'],
  status: ['text', 'subscription status'],
  resource_version: ['number', 'version', 'subscription version'],
  product_tenant_id: ['id'],
  party_id: ['id'],
  order_id: ['id'],
  plan_code: ['text', 'plan'],
  plan_version: ['number'],
  current_period_start: ['time', 'period start', 'period starts', 'period start date'],
  current_period_end: ['time', 'period end', 'period ends', 'period end date'],
} as const satisfies Record<string, readonly [FieldType, ...string[]]>;

export type Field = keyof typeof FIELDS;

const ALL_FIELDS = Object.keys(FIELDS) as Field[];

export const typeOf = (field: Field): FieldType => FIELDS[field][0];

export const TIME_FIELDS: readonly Field[] = ALL_FIELDS.filter((field) => typeOf(field) === 'time');

/** The same for every spelling of a heading. */
function plain(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/\(utc\)|[^\p{L}\p{N}]/gu, '')
    .replace('organisation', 'organization');
}

const BY_HEADING = new Map<string, Field>(
  ALL_FIELDS.flatMap((field) => [field, ...FIELDS[field].slice(1)].map((heading) => [plain(heading), field] as const)),
);

export function fieldNamed(heading: string): Field | undefined {
  return BY_HEADING.get(plain(heading));
}

/** The column of `subscriptions list` that is no part of a subscription. */
export function isWaitingColumn(heading: string): boolean {
  return plain(heading) === 'waiting';
}
