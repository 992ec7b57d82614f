// What a processor's bundle and `createProcessor` agree on.

/**
 * Beside the package's runtime, and beside each processor's bundle. It holds our code and the SDK, ready built: inside the
 * user's bundle they would be parsed several times over at each cold start.
 */
export const DRAINER_FOLDER = 'goodvision-processor';

/** Where `createProcessor` leaves its warm-up. It is a global, since the user may wrap the handler. */
export const WARM_UP: unique symbol = Symbol.for('goodvision-webhooks.warm-up');

/** The last line of a processor that is an ES module. Lambda's init phase lasts until it is done. */
export const AWAIT_WARM_UP = `await globalThis[Symbol.for(${JSON.stringify(WARM_UP.description)})]?.();`;
