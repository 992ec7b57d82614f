// Reads the file that `subscriptions import` is given.
import { UserError } from '../../../../core/errors';
import { refuseOtherKinds, startsAsJson } from '../../../../core/file-kind';
import { readText } from '../../../../core/files';
import type { Json } from '../../../../core/protocol/body';
import type { Subscription } from '../../../../core/protocol/events';
import { isObject } from '../../../../core/protocol/exact-json';
import { Refusal } from '../../../../core/protocol/refusal';
import { listedSubscription } from '../../../printed';
import { parseRecords } from '../../../records';
import { firstFew } from '../../../terminal/terminal';
import { readSheet } from './sheet';
import { type ImportScope, Summaries } from './summaries';
import { findTable } from './table';

export interface ImportFile {
  /** One for each subscription. */
  readonly summaries: readonly Json<Subscription>[];
  /** About what was left out. */
  readonly notes: readonly string[];
}

/** It fails unless the whole file is good. */
export function readImportFile(path: string, scope: ImportScope): ImportFile {
  const text = readText(path);
  const summaries = new Summaries(scope);
  const table = startsAsJson(text) ? undefined : findTable(path, text);
  const notes = table ? readSheet(path, table, summaries) : [];
  if (!table) readJsonRecords(path, text, summaries);
  const stateless = firstFew(summaries.stateless, (ids) =>
    ids.map((id) => `Passing over ${id}: it was erased, or has no state yet.`),
  );
  return { summaries: summaries.all(), notes: [...notes, ...stateless] };
}

const isSummary = (value: unknown): boolean => isObject(value) && 'id' in value;

function readJsonRecords(path: string, text: string, summaries: Summaries): void {
  if (!/^[ \t]*[[{]/m.test(text)) {
    refuseOtherKinds(path, text, ['csv']);
    throw new UserError(
      `${path} holds no JSON, and no CSV header. Start it with a row such as: subscription_id,organization_id,status,period_end`,
    );
  }
  parseRecords(path, text, {
    kind: 'subscriptions',
    unwrap: (record) => listedSubscription(record, (id) => summaries.stateless.push(id)),
    check: (record) => {
      const [wrapper] = Object.entries(record.value).find(([, member]) => [member].flat().some(isSummary)) ?? [];
      if (wrapper && !isSummary(record.value)) {
        throw new Refusal('invalid_event', 'this', `is not a subscription: give only what is in its "${wrapper}"`);
      }
      summaries.add(record, `line ${record.line}`);
    },
  });
}
