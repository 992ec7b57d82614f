import type { ProbeReply } from '../../core/probe';
import { AGENT_ACTION } from '../../core/protocol/events';
import { type Handler, loggedHandler } from '../logged-handler';

/** Each callback type, with its request and result. `gvhook types` writes one from the issued schemas. */
export interface BuiltInCallbacks {
  'token.agent.action.v1': { request: Record<string, unknown>; response: unknown };
}

type Shape = { request: unknown; response: unknown };

export type Callbacks<Types extends Record<keyof Types, Shape>> = {
  readonly [Type in keyof Types]: (
    request: Types[Type]['request'],
  ) => Promise<Types[Type]['response']> | Types[Type]['response'];
};

export type CallbacksHandler = Handler<{ readonly type: string; readonly request: unknown }, unknown>;

/** Makes the callbacks' Lambda handler. Export it as `handler` from the file named by the `callbacks` prop. */
export function createCallbacks<Types extends Record<keyof Types, Shape> = BuiltInCallbacks>(
  callbacks: Callbacks<NoInfer<Types>>,
): CallbacksHandler {
  const callback = (callbacks as Record<string, (request: unknown) => unknown>)[AGENT_ACTION];
  if (typeof callback !== 'function') throw new TypeError(`createCallbacks needs a function for "${AGENT_ACTION}".`);
  return loggedHandler('callback', async (event) =>
    'probe' in event ? ({ findings: [] } satisfies ProbeReply) : callback(event.request),
  );
}
