/**
 * Where the process that `gvhook dev` runs a function in leaves a listener for what user code throws. It is a global
 * and not a variable of the environment, so that no setting of a deployed function can turn it on.
 */
export const ERROR_LISTENER: unique symbol = Symbol.for('goodvision-webhooks.error-listener');

export function tellDev(error: unknown): void {
  (globalThis as { [ERROR_LISTENER]?: (error: unknown) => void })[ERROR_LISTENER]?.(error);
}
