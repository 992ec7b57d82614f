import { type OpenAnyTable, type ProbeReply, type ProbeRequest, probeTable } from '../../core/probe';
import { INBOX_LAYOUT } from '../../core/store/inbox';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import { type AnyHandlers, handlerList } from '../../core/stream/handlers';

/** To get here is to have loaded the user's bundle. No handler is called. */
export async function answerProbe(
  { probe }: ProbeRequest,
  handlers: AnyHandlers,
  open: OpenAnyTable,
): Promise<ProbeReply> {
  if (probe === 'load') return { findings: [], handlers: handlerList(handlers) };
  const findings = await Promise.all([
    probeTable(open, 'inbox', INBOX_LAYOUT, ['get', 'put']),
    probeTable(open, 'subscriptions', SUBSCRIPTIONS_LAYOUT, ['query', 'put', 'delete']),
  ]);
  return { findings, handlers: handlerList(handlers) };
}
