import { importSubscription } from '../../../core/operations/import';
import type { Json } from '../../../core/protocol/body';
import { checkSubscription } from '../../../core/protocol/built-in-schema';
import type { Subscription } from '../../../core/protocol/events';
import { contentDigest, isObject } from '../../../core/protocol/exact-json';
import { Refusal } from '../../../core/protocol/refusal';
import { checkDataScope } from '../../../core/protocol/scope';
import { connect, type TargetOptions } from '../../connection/connect';
import { type FileRecord, readRecords } from '../../records';
import { mapWithProgress } from '../../terminal/progress';
import { agree, type ConfirmOptions, count, output } from '../../terminal/terminal';

const isSummary = (value: unknown): boolean => isObject(value) && 'id' in value;

export async function importFile(path: string, options: TargetOptions & ConfirmOptions): Promise<void> {
  const connection = await connect(options);
  const seen = new Map<string, FileRecord>();
  const newest = new Map<string, Json<Subscription>>();
  readRecords(path, (record) => {
    const { value, text } = record;
    const [wrapper] = Object.entries(value).find(([, member]) => [member].flat().some(isSummary)) ?? [];
    if (wrapper && !isSummary(value)) {
      throw new Refusal('invalid_event', 'this', `is not a subscription: give only what is in its "${wrapper}"`);
    }
    checkSubscription(value);
    checkDataScope(value, connection.deployment.settings);
    const key = `${value.resource_version} ${value.id}`;
    const twin = seen.get(key);
    if (twin && contentDigest(twin.text) !== contentDigest(text)) {
      throw new Refusal('invalid_event', 'id', `is on line ${twin.line} too, at the same version with other content`);
    }
    seen.set(key, record);
    if ((newest.get(value.id)?.value.resource_version ?? -1) < value.resource_version)
      newest.set(value.id, { text, value });
  });

  const total = newest.size;
  const plan = `This will import ${count(total, 'subscription')}. No version goes backwards. No handler runs for these, and events held just above them then run.`;
  if (!(await agree(options, [plan]))) return output(options, { dryRun: true, total }, () => []);
  const moved = await mapWithProgress('Importing', [...newest.values()], (each) =>
    importSubscription(connection, each),
  );
  const imported = moved.filter(Boolean).length;
  output(options, { dryRun: false, total, imported, unchanged: total - imported }, ({ unchanged }) => [
    `Imported ${count(imported, 'subscription')}. ${unchanged} had that version or a later one already.`,
  ]);
}
