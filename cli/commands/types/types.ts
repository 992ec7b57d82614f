import { writeFileSync } from 'node:fs';
import { compile } from 'json-schema-to-typescript';
import * as estree from 'prettier/plugins/estree';
import * as typescript from 'prettier/plugins/typescript';
import { ACCESS_CHANGED, isSubscriptionType } from '../../../core/protocol/events';
import { compileSchemas } from '../../../core/schemas/compile-schemas';
import { type LinkedSchemas, linkSchemas } from '../../../core/schemas/link-schemas';
import { readSchemaFiles, SchemaError } from '../../../core/schemas/schema-files';
import { count, type OutputOptions, output, printLines } from '../../terminal/terminal';
import { selfContained } from './self-contained-schema';

const ROOT = 'Root';
const STYLE = { singleQuote: true, plugins: [typescript, estree] };

export async function types(folder: string, options: OutputOptions & { readonly out?: string }): Promise<void> {
  const files = readSchemaFiles(folder);
  // A schema that would fail the synth fails here, in the same words.
  compileSchemas(files);
  const { roots: named, parts } = linkSchemas(files);
  const namespaces = await Promise.all(named.map((file) => namespaceFor(file, parts)));
  const source = [
    '// Written by `gvhook types` from the issued schemas. Run it again when they change.',
    ...namespaces,
    ...mapsOf(named.map(({ name }) => name)),
  ].join('\n\n');

  if (options.out) writeFileSync(options.out, `${source}\n`);
  const result = { types: named.map(({ name }) => name), out: options.out, source };
  if (options.out || options.json)
    output(options, result, () => [`Wrote ${count(named.length, 'type')} to ${options.out}.`]);
  else printLines(source.split('\n'));
}

/** oem.subscription.activated.v1 becomes OemSubscriptionActivatedV1. */
function typeName(name: string): string {
  return name.replace(/(?:^|[._-]+)(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** One namespace for each schema, since two of them may each declare a shared part. */
async function namespaceFor(file: LinkedSchemas['roots'][number], parts: LinkedSchemas['parts']): Promise<string> {
  try {
    const schema = { ...selfContained(file.key, parts), title: ROOT };
    const declarations = await compile(schema, ROOT, { bannerComment: '', style: STYLE });
    return `export namespace ${typeName(file.name)} {\n${declarations.trimEnd().replace(/^(?=.)/gm, '  ')}\n}`;
  } catch (error) {
    throw new SchemaError(file.path, `has no TypeScript form: ${(error as Error).message}`);
  }
}

function mapsOf(names: readonly string[]): string[] {
  const root = (name: string): string => `${typeName(name)}.${ROOT}`;
  const events = names.filter((name) => /\.v\d+$/.test(name)).map((name) => `  '${name}': ${root(name)};`);
  if (!names.includes(ACCESS_CHANGED))
    events.push(`  '${ACCESS_CHANGED}': import('goodvision-webhooks/runtime').AccessChangedEvent;`);
  const subscriptions = names.filter(isSubscriptionType).map(root);
  if (subscriptions.length > 0)
    events.push(`  /** Types onChange and reconcile. */\n  subscriptionEvents?: ${subscriptions.join(' | ')};`);
  const callbacks = names
    .filter((name) => name.endsWith('.request'))
    .map((name) => name.slice(0, -'.request'.length))
    .filter((type) => names.includes(`${type}.response`))
    .map((type) => `  '${type}': { request: ${root(`${type}.request`)}; response: ${root(`${type}.response`)} };`);
  const map = (use: string, name: string, members: string[]): string =>
    `/** For ${use}<${name}>. */\nexport interface ${name} {\n${members.join('\n')}\n}`;
  return [
    map('createProcessor', 'Events', events),
    ...(callbacks.length > 0 ? [map('createCallbacks', 'Callbacks', callbacks)] : []),
  ];
}
