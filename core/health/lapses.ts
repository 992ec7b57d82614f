import { lapseFlags } from '../queries/lapsed';
import type { ProcessorSettings } from '../settings';
import { forShell } from '../shell';
import type { Flag } from '../store/flags';
import { type Check, check, seeRunbook } from './check';
import { MAX_COUNTED, named, type StateSources } from './states';

export async function checkLapses(
  sources: StateSources & { readonly settings: ProcessorSettings },
  now: number,
): Promise<Check[]> {
  const { lapseWindow, reconcileEvery } = sources.settings;
  const found = { lapsed: [] as Flag[], unchecked: [] as Flag[] };
  for await (const { flag, holds } of lapseFlags(sources, now)) {
    if (holds && found[holds].push(flag) === MAX_COUNTED) break;
  }
  const { lapsed, unchecked } = found;
  const names = (flags: Flag[]): string => named(flags, 'subscription', (flag) => flag.resourceId);
  const hasNobodyToAsk = (await sources.control.read()).reconciler?.exists === false;
  const ofLapses = check({
    name: 'lapsed',
    failIf: lapsed.length > 0,
    problem: `A renewal or a cancellation may be missing for ${names(lapsed)}. The paid period is over, and the state is still active.`,
    fix: seeRunbook('Lapsed subscription'),
    subscriptionIds: lapsed.map(({ resourceId }) => resourceId),
    ok: 'No active subscription is known to be past its period.',
  });
  const ofChecks = check({
    name: 'periodic',
    failIf: unchecked.length > 0,
    problem: `reconcile keeps failing for ${names(unchecked)}, so a lost cancellation would go unnoticed.`,
    fix: `see why with: gvhook subscriptions reconcile ${forShell(unchecked[0]?.resourceId ?? '')} ${sources.target}`,
    subscriptionIds: unchecked.map(({ resourceId }) => resourceId),
    ok: hasNobodyToAsk
      ? 'There is no reconcile or reconcileUrl to ask, so a subscription whose cancellation is lost stays active until its period ends.'
      : 'No periodic check keeps failing.',
  });
  return [...(lapseWindow === undefined ? [] : [ofLapses]), ...(reconcileEvery === undefined ? [] : [ofChecks])];
}
