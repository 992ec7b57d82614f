import { UserError } from '../core/errors';
import { readJson } from '../core/files';
import { isObject } from '../core/protocol/exact-json';

/** What only a deploy or an AWS account knows, as the user gives it to `gvhook dev`. By name. */
export type GivenValues = ReadonlyMap<string, string>;

/** `pairs` go before the file. A value in the file that is not text stands for its JSON, as a database secret is. */
export function readGivenValues(file: string | undefined, pairs: Record<string, string> = {}): GivenValues {
  const saved = file ? readJson<unknown>(file) : {};
  if (!isObject(saved)) throw new UserError(`${file} must hold a JSON object of names and values.`);
  const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return new Map(Object.entries({ ...saved, ...pairs }).map(([name, value]) => [name, asText(value)]));
}

export function howToGive(names: Iterable<string>): string {
  const options = [...names].map((name) => `--value '${name}=...'`);
  return `Pass ${options.join(' ')} to gvhook dev, or put ${options.length > 1 ? 'them' : 'it'} in its --values file.`;
}
