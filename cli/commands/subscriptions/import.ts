import { carryOutImport, type ImportChange, planImport } from '../../../core/operations/import';
import type { Json } from '../../../core/protocol/body';
import { checkSubscription } from '../../../core/protocol/built-in-schema';
import type { Subscription } from '../../../core/protocol/events';
import { contentDigest, isObject } from '../../../core/protocol/exact-json';
import { Refusal } from '../../../core/protocol/refusal';
import { checkDataScope, type Scope } from '../../../core/protocol/scope';
import { connect, operatorName, type TargetOptions } from '../../connection/connect';
import { listedSubscription } from '../../printed';
import { type FileRecord, readRecords } from '../../records';
import { forShell } from '../../terminal/shell';
import { agree, type ConfirmOptions, count, firstFew, output, warn } from '../../terminal/terminal';

const isSummary = (value: unknown): boolean => isObject(value) && 'id' in value;

interface ImportOptions extends TargetOptions, ConfirmOptions {
  readonly replace?: boolean;
}

export async function importFile(path: string, options: ImportOptions): Promise<void> {
  const connection = await connect(options);
  const request = { summaries: readSummaries(path, connection.deployment.settings), replace: options.replace };
  const total = request.summaries.length;
  const changes = await planImport(connection, request);
  const notable = changes.filter(isNotable);
  const plan = [
    `This will import ${count(total, 'subscription')}. ${options.replace ? 'Each replaces the stored state, even at a lower version.' : 'No version goes backwards.'}`,
    'No handler runs for these, and events held just above them then run.',
    ...firstFew(notable, (shown) => shown.flatMap((change) => describe(change, connection.target))),
  ];
  if (!(await agree(options, plan))) return output(options, { dryRun: true, total, changes: notable }, () => []);
  const imported = await carryOutImport(connection, request, await operatorName(connection));
  output(
    options,
    { dryRun: false, total, imported, unchanged: total - imported, changes: notable },
    ({ unchanged }) => [
      `Imported ${count(imported, 'subscription')}. ${unchanged} had that version or a later one already.`,
    ],
  );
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

/** The highest version of each subscription in the file. */
function readSummaries(path: string, scope: Scope): Json<Subscription>[] {
  const seen = new Map<string, FileRecord>();
  const newest = new Map<string, Json<Subscription>>();
  const check = (record: FileRecord): void => {
    const { value, text } = record;
    const [wrapper] = Object.entries(value).find(([, member]) => [member].flat().some(isSummary)) ?? [];
    if (wrapper && !isSummary(value)) {
      throw new Refusal('invalid_event', 'this', `is not a subscription: give only what is in its "${wrapper}"`);
    }
    checkSubscription(value);
    checkDataScope(value, scope);
    const key = `${value.resource_version} ${value.id}`;
    const twin = seen.get(key);
    if (twin && contentDigest(twin.text) !== contentDigest(text)) {
      throw new Refusal('invalid_event', 'id', `is on line ${twin.line} too, at the same version with other content`);
    }
    seen.set(key, record);
    if ((newest.get(value.id)?.value.resource_version ?? -1) < value.resource_version)
      newest.set(value.id, { text, value });
  };
  const stateless: string[] = [];
  readRecords(path, { check, unwrap: (text) => listedSubscription(text, (id) => stateless.push(id)) });
  warn(...firstFew(stateless, (ids) => ids.map((id) => `Passing over ${id}: it was erased, or has no state yet.`)));
  return [...newest.values()];
}
