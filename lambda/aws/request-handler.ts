import { NodeHttpHandler } from '@smithy/node-http-handler';

/** A frozen function does not see its sockets close, so none is trusted after this long without a call. */
const MAX_IDLE = 30_000;

/** The SDK's own handler, with time limits. */
export class RequestHandler extends NodeHttpHandler {
  private lastCallAt = Date.now();

  constructor(timeoutMs: number, keepAlive: boolean) {
    // `requestTimeout` ends with the reply's headers, so `socketTimeout` covers a body that stalls.
    const limits = { requestTimeout: timeoutMs, throwOnRequestTimeout: true, socketTimeout: timeoutMs };
    super({ ...limits, httpsAgent: { keepAlive }, ...(!keepAlive && { httpAgent: { keepAlive } }) });
  }

  override handle(...call: Parameters<NodeHttpHandler['handle']>): ReturnType<NodeHttpHandler['handle']> {
    if (Date.now() - this.lastCallAt > MAX_IDLE) this.destroy();
    this.lastCallAt = Date.now();
    return super.handle(...call);
  }
}
