// What a processor's bundle and `createProcessor` agree on.

/**
 * Beside the package's runtime, and beside each processor's bundle. It holds our code and the SDK, ready built: inside the
 * user's bundle they would be parsed several times over at each cold start.
 */
export const DRAINER_FOLDER = 'goodvision-processor';

/** Where `createProcessor` leaves its `WarmUp`. It is a global, since the user may wrap the handler. */
export const WARM_UP: unique symbol = Symbol.for('goodvision-webhooks.warm-up');

export interface WarmUp {
  /** Loads our code, and calls nothing. */
  load(): Promise<unknown>;
  /** Also connects, and runs that code once. */
  run(): Promise<void>;
}

const FIND_WARM_UP = `globalThis[Symbol.for(${JSON.stringify(WARM_UP.description)})]`;

/** A processor's last line. Lambda's init phase waits for an ES module, but for no call that a CommonJS one makes. */
export const WARM_UP_LINE: Readonly<Record<'esm' | 'cjs', string>> = {
  esm: `await ${FIND_WARM_UP}?.run();`,
  cjs: `${FIND_WARM_UP}?.load();`,
};
