// The file that `export` writes and `restore` reads: a header, one record a line, and a trailer that proves it whole.
// Events and summaries stay JSON text inside their records, so that every digit survives any tool.
import { createHash } from 'node:crypto';
import { UserError } from '../../errors';
import { EXPORT_FORMAT, refuseOtherKinds } from '../../file-kind';
import { contentDigest, isObject, type JsonObject, nestsDeeperThan } from '../../protocol/exact-json';
import type { Erasure } from '../../store/erasures';
import { FINISHED_STATES, INBOX_STATES, type InboxRow } from '../../store/inbox-row';
import { QUARANTINE_STATES, type QuarantineRow } from '../../store/quarantine';
import type { HeadFields } from '../../store/subscriptions';

const VERSION = 1;
const MAX_DEPTH = 8;
const LINES_TO_TELL_KIND = 50;

export interface Origin {
  readonly applicationId: string;
  readonly environment: string;
}

export interface Header extends Origin {
  /** When the export began, in ISO 8601. */
  readonly exportedAt: string;
  readonly paused: boolean;
}

/** A head, without what only means something in the receiver that wrote it. */
export interface State extends Omit<HeadFields, 'lease' | 'lastCommit'> {
  readonly stream: string;
}

export type FileRecord =
  | { readonly kind: 'quarantined'; readonly row: QuarantineRow }
  | { readonly kind: 'state'; readonly row: State }
  | { readonly kind: 'event'; readonly row: InboxRow }
  | { readonly kind: 'erasure'; readonly row: Erasure };

export type Counts = Record<FileRecord['kind'], number>;

export const noCounts = (): Counts => ({ event: 0, state: 0, quarantined: 0, erasure: 0 });

/** A file that can be read several times. */
export interface Source {
  readonly name: string;
  lines(): AsyncIterable<string>;
}

type Rule = (value: unknown, row: JsonObject) => boolean;

const text: Rule = (value) => typeof value === 'string';
const key: Rule = (value) => typeof value === 'string' && value !== '';
const whole: Rule = (value) => Number.isSafeInteger(value);
const history: Rule = (value) => Array.isArray(value) && value.every((line) => Number.isFinite(line?.at));
const json: Rule = (value) => typeof value === 'string' && parseObject(value) !== undefined;
const oneOf =
  (choices: readonly unknown[]): Rule =>
  (value) =>
    choices.includes(value);
const optional =
  (rule: Rule): Rule =>
  (value, row) =>
    value === undefined || rule(value, row);

const ARRIVAL = { eventId: key, eventType: text, organizationId: optional(key), receivedAt: whole, history };

/** What restoring a record relies on. The trailer's digest covers the rest. */
const RULES: Record<FileRecord['kind'], Record<string, Rule>> = {
  quarantined: { ...ARRIVAL, digest: key, state: oneOf(QUARANTINE_STATES), event: optional(json) },
  state: { stream: key, version: optional(whole), summary: optional(json), organizationId: optional(key) },
  event: {
    ...ARRIVAL,
    state: oneOf(INBOX_STATES),
    resourceId: text,
    version: whole,
    stream: key,
    event: (value, row) =>
      value === undefined ? oneOf(FINISHED_STATES)(row.state, row) && key(row.digest, row) : json(value, row),
  },
  erasure: { organizationId: key, at: whole, by: text },
};

function parseObject(source: string): JsonObject | undefined {
  try {
    return [JSON.parse(source)].find(isObject);
  } catch {
    return undefined;
  }
}

function badField(kind: FileRecord['kind'], row: JsonObject): string | undefined {
  return Object.entries(RULES[kind]).find(([name, rule]) => !rule(row[name], row))?.[0];
}

/** The file's lines, without line ends. `counts` grows as they are taken. */
export async function* toLines(
  header: Header,
  records: AsyncIterable<FileRecord>,
  counts: Counts,
): AsyncIterable<string> {
  const hash = createHash('sha256');
  const hashed = (value: object): string => {
    const line = JSON.stringify(value);
    hash.update(contentDigest(line));
    return line;
  };
  yield hashed({ kind: 'header', format: EXPORT_FORMAT, version: VERSION, ...header });
  for await (const { kind, row } of records) {
    const field = badField(kind, { ...row });
    if (field) throw new UserError(`A row has no valid "${field}". Check that each table is named in its own option.`);
    counts[kind]++;
    yield hashed({ kind, ...row });
  }
  yield JSON.stringify({ kind: 'trailer', counts, digest: hash.digest('base64url') });
}

async function startOf(source: Source): Promise<string> {
  const lines: string[] = [];
  for await (const line of source.lines()) if (lines.push(line) === LINES_TO_TELL_KIND) break;
  return lines.join('\n');
}

/** Throws at the first bad line, or at the end if the file is not whole. So read it once before acting on it. */
export async function* fromLines(source: Source): AsyncIterable<FileRecord | { kind: 'header'; row: Header }> {
  const hash = createHash('sha256');
  let part: 'header' | 'records' | 'end' = 'header';
  let number = 0;
  const refusal = (problem: string): UserError => new UserError(`${source.name}, line ${number}: ${problem}`);
  for await (const line of source.lines()) {
    number++;
    if (line.trim() === '') continue;
    if (part === 'end') throw refusal('there is more after the trailer. Restore one export at a time.');
    const value = parseObject(line);
    if (part === 'header' && value?.format !== EXPORT_FORMAT) {
      refuseOtherKinds(source.name, await startOf(source), ['export', 'json']);
      throw refusal('this is not the header of an export. Give the file as "gvhook export" wrote it.');
    }
    if (!value || nestsDeeperThan(MAX_DEPTH, value))
      throw refusal('this is no record. The file is cut short or damaged.');
    const { kind, ...row } = value;
    if (kind === 'trailer') {
      if (row.digest !== hash.digest('base64url')) {
        throw refusal('the digest does not match, so a line was changed, added, moved or lost. Export again.');
      }
      part = 'end';
      continue;
    }
    hash.update(contentDigest(line));
    if (part === 'header') {
      if (!whole(row.version, row)) throw refusal('"version" is missing or wrong. The file is damaged.');
      if (row.version !== VERSION) throw refusal('the export is in another format. Upgrade goodvision-webhooks.');
      part = 'records';
      yield { kind: 'header', row: row as unknown as Header };
      continue;
    }
    const field = Object.hasOwn(RULES, String(kind)) ? badField(kind as FileRecord['kind'], row) : 'kind';
    if (field) throw refusal(`"${field}" is missing or wrong. The file is damaged.`);
    yield { kind, row } as unknown as FileRecord;
  }
  if (part === 'header') throw new UserError(`${source.name} is empty. Give a file that "gvhook export" wrote.`);
  if (part === 'records') throw refusal('the file ends here, with no trailer. It is cut short: export again.');
}
