import { carryOutImport, type ImportChange, planImport } from '../../../core/operations/import';
import { forShell } from '../../../core/shell';
import { connect, operatorName, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, count, firstFew, output, warn } from '../../terminal/terminal';
import { readImportFile } from './import-file/read';
import { describeTally, tally } from './import-tally';

interface ImportOptions extends TargetOptions, ConfirmOptions {
  readonly replace?: boolean;
}

export async function importFile(path: string, options: ImportOptions): Promise<void> {
  const connection = await connect(options);
  const { replace } = options;
  const file = readImportFile(path, { ...connection.deployment.settings, ...connection.settings });
  const changes = await planImport(connection, { summaries: file.summaries, replace });
  const knownBetter = changes.filter(({ isKnown }) => isKnown);
  const passedOver = knownBetter.map(({ subscriptionId }) => subscriptionId);
  const notes = [
    ...file.notes,
    ...firstFew(passedOver, (ids) =>
      ids.map((id) => `Passing over ${id}: it has no version, and the receiver knows it already.`),
    ),
    ...(!replace && knownBetter.some(({ from }) => from === 0) ? ['To correct an earlier import, add --replace.'] : []),
  ];
  warn(...notes);

  const known = new Set(passedOver);
  const summaries = file.summaries.filter(({ value }) => !known.has(value.id));
  const counts = tally(summaries, connection.settings);
  const notable = changes.filter((change) => !change.isKnown && isNotable(change));
  const plan = [
    `This will import ${count(summaries.length, 'subscription')}. ${replace ? 'Each replaces the stored state, even at a lower version.' : 'No version goes backwards.'}`,
    ...describeTally(counts),
    'No handler runs and nothing is forwarded for these: gvhook subscriptions resync does that afterwards.',
    'A held event runs if its version is then the next one.',
    ...firstFew(notable, (shown) => shown.flatMap((change) => describe(change, connection.target))),
  ];
  const report = { total: file.summaries.length, ...counts, passedOver, notes, changes: notable };
  if (!(await agree(options, plan))) return output(options, { dryRun: true, ...report }, () => []);
  const imported = await carryOutImport(connection, { summaries, replace }, await operatorName(connection));
  const leftOut = known.size > 0 ? ` Passed over ${known.size} without a version that the receiver knows already.` : '';
  output(options, { dryRun: false, imported, unchanged: summaries.length - imported, ...report }, ({ unchanged }) => [
    `Imported ${count(imported, 'subscription')}. ${unchanged} had that version or a later one already.${leftOut}`,
  ]);
}

/** Anything but a first state, or the next version, with nothing in the way. */
function isNotable({ from, to, passesOver }: ImportChange): boolean {
  return (from !== null && to !== from + 1) || passesOver.length > 0;
}

function describe(change: ImportChange, target: string): string[] {
  const { subscriptionId, from, to, passesOver, toReplay, seenByOnChange } = change;
  const some = (ids: readonly string[]): string => `${ids.slice(0, 5).join(', ')}${ids.length > 5 ? ', and more' : ''}`;
  const move = from === null ? 'starts at' : `${to > from ? 'jumps' : 'goes'} from version ${from} to`;
  const lines = [
    passesOver.length > 0 &&
      `It passes over ${count(passesOver.length, 'waiting event')}, which will be superseded: ${some(passesOver)}.`,
    toReplay.length > 0 &&
      `${count(toReplay.length, 'superseded event')} above it will run in full if replayed: gvhook events replay --state superseded --subscription ${forShell(subscriptionId)} ${target} (which also runs the reactions of any below it)`,
    seenByOnChange !== undefined &&
      `onChange has seen version ${seenByOnChange}, so your own version guard will refuse lower ones until you lower the version in your database too.`,
  ];
  return [`  ${subscriptionId} ${move} version ${to}.`, ...lines.flatMap((line) => (line ? `    ${line}` : []))];
}
