// Says what a file is, and which command takes it. It judges by the file's start and can be wrong, so ask it only about
// a file that has failed already, or that would be misread in silence.
import { filetypename } from 'magic-bytes.js';
import { UserError } from './errors';

export const EXPORT_FORMAT = 'goodvision-webhooks export';
const START_BYTES = 64 * 1024;

const SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8", which gvhook subscriptions import takes.';

/** Each follows the file's name. */
const DESCRIPTIONS = {
  zip: `is an Excel or Numbers workbook, or another zip file. ${SAVE_AS_CSV}`,
  xls: `is an old Excel workbook, or another Office file. ${SAVE_AS_CSV}`,
  pdf: 'is a PDF, which no command takes. Give the data that it was made from.',
  gz: 'is compressed with gzip. Unpack it with gunzip first.',
  png: 'is a picture, which no command takes. Give the data that it shows.',
  jpg: 'is a picture, which no command takes. Give the data that it shows.',
  sqlite: 'is an SQLite database. Export the table as CSV, which gvhook subscriptions import takes.',
  rtf: 'is rich text, which no command takes. Save it again as plain text.',
  html: 'is an HTML page, which no command takes. If you downloaded it, you may have got a sign-in or error page.',
  xml: 'is XML, which no command takes. If it is a sheet, save it as "CSV UTF-8" for gvhook subscriptions import.',
  export: 'is an export of a receiver. Give it to gvhook restore.',
  request: 'is a saved HTTP request. Give it to gvhook verify.',
  events: 'holds events. Give it to gvhook send.',
  eventList: 'is a list of events in CSV, which no command takes. To run them again, use gvhook events replay.',
  subscriptions: 'holds subscriptions. Give it to gvhook subscriptions import.',
  csv: 'is CSV. If it lists subscriptions, give it to gvhook subscriptions import.',
  schema: 'is a JSON Schema. Give its folder to gvhook types.',
  env: 'holds environment variables. Give it to gvhook dev --env-file.',
  json: 'is JSON. If it holds names and values, give it to gvhook dev --values.',
} as const;

export type FileKind = keyof typeof DESCRIPTIONS;

const BINARY_KINDS: readonly FileKind[] = ['zip', 'xls', 'pdf', 'gz', 'png', 'jpg', 'sqlite', 'rtf'];

export function binaryKindOf(bytes: Uint8Array): FileKind | undefined {
  const names = filetypename(bytes.subarray(0, 100));
  return BINARY_KINDS.find((kind) => names.includes(kind));
}

export function kindOf(content: Buffer | string): FileKind | undefined {
  const bytes = typeof content === 'string' ? Buffer.from(content.slice(0, START_BYTES)) : content;
  return binaryKindOf(bytes) ?? textKindOf(bytes.toString('utf8', 0, START_BYTES).trim());
}

/** As an object or an array of them does, and as a title such as "[Draft]" does not. */
export function startsAsJson(text: string): boolean {
  return /^\s*(\{|\[\s*[{\]])/.test(text);
}

function textKindOf(text: string): FileKind | undefined {
  const lines = text.split(/[\r\n]+/);
  const [first = ''] = lines;
  // In JSON Lines the first record speaks for the file.
  if (startsAsJson(text)) return jsonKindOf(/^\{.*\}$/.test(first) ? first : text);
  if (text.startsWith('<')) return /<(!doctype html|html|head|body|table)\b/i.test(text) ? 'html' : 'xml';
  if (/^[A-Z]+ \S+ HTTP\/\d/.test(first)) return 'request';
  if (/^"?eventId"?[,;\t]/.test(first)) return 'eventList';
  const statement = lines.find((line) => !line.startsWith('#')) ?? '';
  if (/^(?!sep=)(export )?[A-Za-z_]\w* ?=/.test(statement)) return 'env';
  const isTable = lines.slice(0, 10).some((line) => /^[^,;\t{}:=#]+([,;\t])[^,;\t]*\1/.test(line));
  return isTable && !lines.some((line) => /^\s*\{/.test(line)) ? 'csv' : undefined;
}

function jsonKindOf(text: string): FileKind {
  const has = (field: string): boolean => new RegExp(`"(${field})"\\s*:`).test(text);
  if (has('format') && text.includes(`"${EXPORT_FORMAT}"`)) return 'export';
  if (has('\\$schema')) return 'schema';
  if (has('event_type|eventType')) return 'events';
  return has('subscriptionId') || (has('id') && has('organization_id')) ? 'subscriptions' : 'json';
}

export function wrongKind(name: string, kind: FileKind): UserError {
  return new UserError(`${name === '-' ? 'Standard input' : name} ${DESCRIPTIONS[kind]}`);
}

/** Throws if `content` is of a known kind that is not among `expected`. */
export function refuseOtherKinds(name: string, content: Buffer | string, expected: readonly FileKind[]): void {
  const kind = kindOf(content);
  if (kind && !expected.includes(kind)) throw wrongKind(name, kind);
}
