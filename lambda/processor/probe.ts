import { find, NO_VALUE, type OpenAnyTable, type ProbeReply, type ProbeRequest, probeTable } from '../../core/probe';
import { ENV } from '../../core/settings';
import { INBOX_LAYOUT } from '../../core/store/inbox';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import { type AnyHandlers, handlerList } from '../../core/stream/handlers';
import { canReconcile } from '../../core/stream/processor';

/** Any answer shows that the user's bundle loads. No handler is called. */
export async function answerProbe(
  { probe }: ProbeRequest,
  handlers: AnyHandlers,
  open: OpenAnyTable,
): Promise<ProbeReply> {
  const forwarding = process.env[ENV.forwardTo] ? await import('./forwarder') : undefined;
  const reconcile = canReconcile({ handlers, forwarder: forwarding?.forwarder });
  const list = { ...handlerList(handlers), reconcile, forwards: forwarding !== undefined };
  if (probe === 'load') return { findings: [], handlers: list };
  const findings = await Promise.all([
    probeTable(open, 'inbox', INBOX_LAYOUT, ['get', 'put']),
    probeTable(open, 'subscriptions', SUBSCRIPTIONS_LAYOUT, ['query', 'put', 'delete']),
    ...(forwarding
      ? [find('forwarding-secret', async () => ((await forwarding.readKey()) ? undefined : NO_VALUE))]
      : []),
  ]);
  return { findings, handlers: list };
}
