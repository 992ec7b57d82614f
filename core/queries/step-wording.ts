// What a version line says of a step. The command line and the inspector's page both read this.
import type { FieldChange } from './changes';
import type { Step } from './version-line';

/** The changes that decide access are spelled out. An event's own view has the rest. */
const DECISIVE = ['status', 'plan_code', 'current_period_end', 'organization_id'];
/** These change with nearly every version. */
const ROUTINE = ['updated_at', 'operation_id', 'status_effective_at', 'current_period_start'];
const MAX_NAMED = 3;

/** Such as "v4", or "v4-6" for a gap. */
export function versionsOf({ version, to = version }: Step, dash: string): string {
  return to > version ? `v${version}${dash}${to}` : `v${version}`;
}

/** The decisive changes, or words for the rest if there is none. */
export function notableIn(changes: readonly FieldChange[]): FieldChange[] | string {
  const decisive = DECISIVE.flatMap((name) => changes.filter(({ field }) => field === name));
  if (decisive.length > 0) return decisive;
  const others = changes.map(({ field }) => field).filter((field) => !ROUTINE.includes(field));
  if (others.length === 0) return 'same status, plan and period';
  return `changed ${others.slice(0, MAX_NAMED).join(', ')}${others.length > MAX_NAMED ? ' and more' : ''}`;
}
