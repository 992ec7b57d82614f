// Which changes a version line shows. The command line and the inspector's page both read this.

/** The changes that decide access are spelled out. An event's own view has the rest. */
export const DECISIVE: readonly string[] = ['status', 'plan_code', 'current_period_end', 'organization_id'];
/** These change with nearly every version. */
export const ROUTINE: readonly string[] = ['updated_at', 'operation_id', 'status_effective_at', 'current_period_start'];
