import { carryOutRestore, planRestore } from '../../../core/operations/backup/restore';
import { connect, operatorName, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, count, firstFew, output } from '../../terminal/terminal';
import { describeCounts } from './export';
import { withSource } from './files';

export async function restore(path: string, options: TargetOptions & ConfirmOptions): Promise<void> {
  const connection = await connect(options);
  await withSource(path, async (source) => {
    const plan = await planRestore(connection, source, connection.deployment.settings);
    const { header, counts, unfinished } = plan;
    const lines = [
      `This will restore ${describeCounts(counts)}, exported at ${header.exportedAt}.`,
      `Finished events run nothing, ${count(unfinished, 'unfinished event')} will go on, and a version moves back only if the file has replaced it as wrong.`,
      ...(counts.erasure > 0 ? ['Its erasures also apply, for good, to what this receiver has from before them.'] : []),
      ...(connection.settings.retention ? ['Finished events that are older than retention lose their content.'] : []),
      plan.staysPaused ? 'The receiver stays paused.' : 'The handlers are paused until the restore has finished.',
    ];
    const file = { exportedAt: header.exportedAt, counts, unfinished };
    if (!(await agree(options, lines))) return output(options, { dryRun: true, ...file }, () => []);
    const result = await carryOutRestore(connection, plan, await operatorName(connection));
    const { restored, unchanged, erased, conflicts, conflictIds, paused } = result;
    if (conflicts > 0) process.exitCode = 1;
    output(options, { dryRun: false, ...file, ...result }, () => [
      `Restored ${count(restored + erased, 'row')}, ${erased} of them without their erased content. ${unchanged} needed no change.`,
      ...(conflicts > 0 ? [`Left out ${count(conflicts, 'event')} that this receiver has with other content:`] : []),
      ...firstFew(conflictIds, (shown) => shown.map((eventId) => `  ${eventId}`)),
      ...(paused ? [`The receiver is paused until you run: gvhook resume ${connection.target}`] : []),
    ]);
  });
}
