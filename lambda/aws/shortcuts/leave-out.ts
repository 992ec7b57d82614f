// Runs in the build, not in a function.
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const STAND_IN = resolve('lambda/aws/shortcuts/left-out.ts');
const IN_SDK = /[\\/]node_modules[\\/]@(aws-sdk|smithy)[\\/]/;

const LEFT_OUT = ['@aws-sdk/credential-provider-node', 'node:fs/promises', 'node:os'];
/** The SDK loads it with import(), and esbuild then keeps all that it might need. None of our calls is a stream. */
const EVENT_STREAMS = '@smithy/core/event-streams';

/** Gives the SDK, and nothing else, left-out.ts for these modules. The build fails if the SDK no longer imports one. */
export const leaveOut: Plugin = {
  name: 'leave-out',
  setup(bundler) {
    const modules = [...LEFT_OUT, EVENT_STREAMS];
    const unseen = new Set(modules);
    bundler.onResolve({ filter: new RegExp(`^(${modules.join('|')})$`) }, ({ path, importer, kind }) => {
      if (!IN_SDK.test(importer) || (path === EVENT_STREAMS && kind !== 'dynamic-import')) return undefined;
      unseen.delete(path);
      return { path: STAND_IN };
    });
    bundler.onEnd(() => ({ errors: [...unseen].map((name) => ({ text: `The SDK no longer imports ${name}.` })) }));
  },
};
