import { find, type OpenAnyTable, type ProbeReply, type ProbeRequest, probeQueue, probeTable } from '../../core/probe';
import { INBOX_LAYOUT } from '../../core/store/inbox';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import { handlerList } from '../../core/stream/handlers';
import { canReconcile, type Processor } from '../../core/stream/processor';
import type { Outputs } from './drainer';

/** Any answer shows that the user's bundle loads. No handler is called. */
export async function answerProbe(
  { probe }: ProbeRequest,
  processor: Processor,
  open: OpenAnyTable,
  { probeSecrets, requireBus }: Outputs,
): Promise<ProbeReply> {
  const forwards = processor.forwarder !== undefined;
  const handlers = { ...handlerList(processor.handlers), reconcile: canReconcile(processor), forwards };
  if (probe === 'load') return { findings: [], handlers };
  const findings = await Promise.all([
    probeTable(open, 'inbox', INBOX_LAYOUT, ['get', 'getMany', 'put']),
    probeTable(open, 'subscriptions', SUBSCRIPTIONS_LAYOUT, ['query', 'getMany', 'put']),
    probeQueue(processor.retries),
    ...(requireBus ? [find('eventBus', () => requireBus().then(() => undefined))] : []),
    ...(probeSecrets?.() ?? []),
  ]);
  return { findings, handlers };
}
