/** Where `createProcessor` leaves its warm-up. It is a global, since the user may wrap the handler. */
export const WARM_UP: unique symbol = Symbol.for('goodvision-webhooks.warm-up');

/** The last line of a processor that is an ES module. Lambda's init phase lasts until it is done. */
export const AWAIT_WARM_UP = `await globalThis[Symbol.for(${JSON.stringify(WARM_UP.description)})]?.();`;
