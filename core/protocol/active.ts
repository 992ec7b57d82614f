export const DEFAULT_ACTIVE_STATUSES: readonly string[] = ['active'];

/** Whether a subscription's status gives access, by the `activeStatuses` prop. */
export function isActive(
  status: string | undefined,
  { activeStatuses = DEFAULT_ACTIVE_STATUSES }: { readonly activeStatuses?: readonly string[] },
): boolean {
  return activeStatuses.some((each) => each.toLowerCase() === status?.toLowerCase());
}
