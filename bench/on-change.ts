/** A user's handler that does nothing but say when it ran: to invoke.js if that listens, and otherwise in the log. */
export function onChange({ id, resource_version }: { id: string; resource_version: number }): void {
  if (!process.emit('handler' as never)) console.log(`changed ${id} ${resource_version} ${Date.now()}`);
}
