// What the deployed functions can do under their own roles.
import { type Finding, type HandlerList, type Invoked, NO_VALUE, type ProbeReply, type ProbeRequest } from '../probe';
import { CONSOLE_NAME } from '../protocol/credential-names';
import type { DeployedFunctions } from '../queries/list-handlers';
import { type Check, check, isReady, shownError } from './check';

export interface FunctionSources extends DeployedFunctions {
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly hidesErrors?: boolean;
}

type Probed = 'receiver' | 'processor';

const FIX = 'see "Prove a deploy" in docs/deploying.md';
const NO_PROBE = 'its handler does not answer as one from this package does';

export async function checkFunctions(sources: FunctionSources): Promise<Check[]> {
  const { deployment, invoke, target } = sources;
  const { receiverFunction, processorFunction } = deployment;
  const shown = (text: string): string => shownError(sources, text, `gvhook doctor --show-errors ${target}`);
  const ask = async (arn: string, probe: ProbeRequest['probe']): Promise<Invoked<ProbeReply>> => {
    const { reply, error } = await invoke<ProbeReply>(arn, { probe });
    if (error !== undefined) return { error: shown(error) };
    const findings = reply.findings?.map(({ thrown, ...finding }) =>
      thrown ? { ...finding, problem: shown(thrown) } : finding,
    );
    return { reply: { ...reply, findings } };
  };
  const processor = checksOf('processor', await ask(processorFunction, 'stores'), target);
  // A message that the processor cannot take would end as a dead letter.
  if (isReady(processor)) return [...checksOf('receiver', await ask(receiverFunction, 'all'), target), ...processor];
  const detail = "The receiver's use of the queue was not tried, since the processor is not working.";
  return [
    ...checksOf('receiver', await ask(receiverFunction, 'stores'), target),
    { name: 'receiver-queue', level: 'warn', detail, fix: 'run this again once the processor works' },
    ...processor,
  ];
}

function checksOf(name: Probed, { reply, error }: Invoked<ProbeReply>, target: string): Check[] {
  const loads = check({
    name,
    failIf: !reply?.findings,
    problem: `The ${name} does not start: ${error ?? NO_PROBE}`,
    fix: `put that right and deploy again; the ${name}'s log has more`,
    ok: `The ${name} loads${reply?.handlers ? `, with ${spell(reply.handlers)}` : ''}.`,
  });
  return [loads, ...(reply?.findings ?? []).map((finding) => checkOf(name, finding, target))];
}

function checkOf(caller: Probed, { target: what, problem, warning, fix }: Finding, target: string): Check {
  const name = `${caller}-${what}`;
  if (warning) return { name, level: 'warn', detail: warning, fix };
  const isSecret = what in CONSOLE_NAME;
  const others: Record<string, string> = {
    queue: 'send to the queue',
    eventBus: 'reach the event bus',
    callbacks: 'start the callbacks function',
    'forwarding-secret': 'read the forwarding secret',
    'headers-secret': 'use forwardTo.headersSecret',
  };
  const action = isSecret ? `read ${what}` : (others[what] ?? `use the ${what} table`);
  const setIt = isSecret ? `gvhook secrets set ${what}` : 'gvhook forwarding rotate';
  return check({
    name,
    failIf: problem !== undefined,
    problem: `The ${caller} cannot ${action}: ${problem}.`,
    fix: fix ?? (problem === NO_VALUE ? `${setIt} ${target}` : FIX),
    ok: `The ${caller} can ${action}.`,
  });
}

function spell({ onChange, on, onEvent, reconcile, forwards }: HandlerList): string {
  const names = [
    onChange && 'onChange',
    reconcile && 'reconcile',
    on.length > 0 && `reactions to ${on.join(', ')}`,
    onEvent && 'onEvent',
    forwards && 'forwardTo',
  ];
  return names.filter(Boolean).join(', ') || 'no handlers';
}
