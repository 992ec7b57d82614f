/** Whether a subscription's status gives access, by the `activeStatuses` prop. */
export function isActive(
  status: string | undefined,
  { activeStatuses = ['active'] }: { readonly activeStatuses?: readonly string[] },
): boolean {
  return activeStatuses.some((each) => each.toLowerCase() === status?.toLowerCase());
}
