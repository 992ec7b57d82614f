import { UserError } from '../core/errors';
import { refuseOtherKinds } from '../core/file-kind';
import { readText } from '../core/files';
import { isObject, type JsonObject } from '../core/protocol/exact-json';
import { forShell } from '../core/shell';

/** What only a deploy or an AWS account knows, as the user gives it to `gvhook dev`. By name. */
export type GivenValues = ReadonlyMap<string, string>;

/** `pairs` go before the file. A value in the file that is not text stands for its JSON, as a database secret is. */
export function readGivenValues(file: string | undefined, pairs: Record<string, string> = {}): GivenValues {
  const saved = file ? readValuesFile(file) : {};
  const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return new Map(Object.entries({ ...saved, ...pairs }).map(([name, value]) => [name, asText(value)]));
}

function readValuesFile(file: string): JsonObject {
  const text = readText(file);
  const { saved, fault } = parse(text);
  // An event or a subscription is an object too. Only its own fields tell, since a value may hold any JSON.
  if (!isObject(saved) || ['event_type', 'organization_id', 'subscriptionId'].some((field) => field in saved))
    refuseOtherKinds(file, text, ['json']);
  if (isObject(saved)) return saved;
  throw new UserError(`${file} must hold a JSON object of names and values${fault ? `, but ${fault}` : ''}.`);
}

/** The fault leaves out the parser's own message, which would quote a secret. */
function parse(text: string): { readonly saved?: unknown; readonly fault?: string } {
  try {
    return { saved: JSON.parse(text) };
  } catch (error) {
    const [, position] = /at position (\d+)/.exec((error as Error).message) ?? [];
    const where = position ? `line ${text.slice(0, Number(position)).split('\n').length}` : 'it';
    return { fault: `${where} is not JSON. Look for a stray or missing comma or quote` };
  }
}

export function howToGive(names: Iterable<string>): string {
  const options = [...names].map((name) => `--value ${forShell(`${name}=...`)}`);
  return `Pass ${options.join(' ')} to gvhook dev, or put ${options.length > 1 ? 'them' : 'it'} in its --values file.`;
}
