import { count } from '../../../core/count';
import { carryOutErase, isEmpty, planErase } from '../../../core/operations/erase';
import { connect, operatorName, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, output } from '../../terminal/terminal';

export async function erase(
  options: TargetOptions & ConfirmOptions & { readonly organization: string },
): Promise<void> {
  const connection = await connect(options);
  const { organization } = options;
  const found = await planErase(connection, organization, options.dryRun);
  const earlier = await connection.erasures.get(organization);
  const counts = {
    events: found.events.length,
    subscriptions: found.subscriptions.length,
    quarantined: found.quarantined.length,
  };
  const result = { organization, dryRun: Boolean(options.dryRun), ...counts };
  const what = `${count(counts.events, 'event')}, ${count(counts.subscriptions, 'subscription')} and ${count(counts.quarantined, 'quarantined event')}`;
  const plan = [
    ...(isEmpty(found)
      ? [`Nothing is stored for ${organization}.`]
      : [
          `This will erase, for good, the content of ${what} of ${organization}.`,
          'Events that have not run yet never will.',
        ]),
    earlier && isEmpty(found)
      ? `They were erased at ${new Date(earlier.at).toISOString()}. A restore brings back nothing of theirs from before that time, which stays as it is.`
      : 'The erasure will be recorded, so that a restore brings back nothing of theirs from before it.',
  ];
  if (!(await agree(options, plan))) return output(options, result, () => []);
  await carryOutErase(connection, found, await operatorName(connection));
  const recorded = earlier ? 'The erasure is recorded already.' : 'Recorded the erasure.';
  output(options, result, () => [isEmpty(found) ? recorded : `Erased ${what}.`]);
}
