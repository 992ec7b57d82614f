/**
 * Where the process that `gvhook dev` runs a function in leaves a listener for what user code throws. It is a global
 * and not a variable of the environment, so that no setting of a deployed function can turn it on.
 */
export const ERROR_LISTENER: unique symbol = Symbol.for('goodvision-webhooks.error-listener');

/** `replacement` is what is thrown in the error's place, and need not be shown as well. */
export type ErrorListener = (error: unknown, replacement?: Error) => void;

export function tellDev(error: unknown, replacement?: Error): void {
  (globalThis as { [ERROR_LISTENER]?: ErrorListener })[ERROR_LISTENER]?.(error, replacement);
}
