import { lapseFlags } from '../queries/lapsed';
import type { ProcessorSettings } from '../settings';
import type { Flag } from '../store/flags';
import { type Check, check, seeRunbook } from './check';
import { MAX_COUNTED, named, type StateSources } from './states';

export async function checkLapses(
  sources: StateSources & { readonly settings: ProcessorSettings },
  now: number,
): Promise<Check[]> {
  if (sources.settings.lapseWindow === undefined) return [];
  const lapsed: Flag[] = [];
  for await (const { flag, holds } of lapseFlags(sources, now)) {
    if (holds && lapsed.push(flag) === MAX_COUNTED) break;
  }
  return [
    check({
      name: 'lapsed',
      failIf: lapsed.length > 0,
      problem: `A renewal or a cancellation may be missing for ${named(lapsed, 'subscription', (flag) => flag.resourceId)}. The paid period is over, and the state is still active.`,
      fix: seeRunbook('Lapsed subscription'),
      subscriptionIds: lapsed.map(({ resourceId }) => resourceId),
      ok: 'No active subscription is known to be past its period.',
    }),
  ];
}
