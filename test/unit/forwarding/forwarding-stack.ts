import { Backend } from '../../../core/forwarding/backend';
import { readGateHeaders } from '../../../core/forwarding/gate-headers';
import { newStoredKey } from '../../../core/forwarding/signature';
import { TestBackend } from '../../support/backend';
import { MemoryStack } from '../../support/memory-stack';

/** A stack with `forwardTo` and no handlers but those given. `secret`, and `gate` for the headers, stand for Secrets Manager. */
export async function forwarding({
  settings = {},
  handlers = {},
  timeout = 20_000,
  reconciles = false,
  gate = undefined,
} = {}) {
  const backend = await TestBackend.start();
  const stack = new MemoryStack(settings, { onChange: undefined, on: undefined, ...handlers });
  stack.time = Date.now();
  const secret = { value: newStoredKey(), reads: 0, error: undefined };
  const reconcileUrl = reconciles ? `${backend.url}/reconcile` : undefined;
  const forwardTo = { url: `${backend.url}/events`, reconcileUrl, timeout, inVpc: false };
  stack.processor.forwarder = new Backend({
    settings: forwardTo,
    now: () => stack.time,
    readHeaders: gate && (() => readGateHeaders(() => gate.read())),
    readKey: async () => {
      secret.reads++;
      if (secret.error) throw secret.error;
      return secret.value;
    },
  });
  return { stack, backend, secret, forwardTo };
}
