import Ajv2020 from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { IssuedSchemas, Validator } from '../protocol/issued-schema';
import { FORMATS } from './formats';
import { linkSchemas, PART } from './link-schemas';
import { NUMBER_KEYWORDS } from './number-keywords';
import { naming } from './schema-error';
import type { SchemaFile } from './schema-files';

const ID = 'urn:goodvision-webhooks:issued';

/** The source of a CommonJS module that exports `validators`, with no compiler left in it. */
export function compileSchemas(files: readonly SchemaFile[]): string {
  const { ajv, refs } = compile(files);
  return `exports.validators = {};\n((exports) => {${standaloneCode(ajv, refs)}})(exports.validators);`;
}

/** The same validators, for use in this process. */
export function validatorsOf(files: readonly SchemaFile[]): IssuedSchemas {
  const { ajv, refs } = compile(files);
  return new Map(Object.entries(refs).map(([name, ref]) => [name, ajv.getSchema(ref) as Validator]));
}

function compile(files: readonly SchemaFile[]): { ajv: Ajv2020; refs: Record<string, string> } {
  const { parts, roots } = linkSchemas(files);
  // Not strict: an issued schema may carry formats of GoodVision's own, which JSON Schema says to ignore.
  const ajv = new Ajv2020({
    strict: false,
    logger: false,
    validateSchema: false,
    ownProperties: true,
    formats: FORMATS,
    code: { source: true },
  });
  for (const { path, schema } of parts.values()) {
    naming(path, () => {
      if (!ajv.validateSchema(schema)) throw new Error(ajv.errorsText(ajv.errors, { dataVar: '#' }));
    });
  }
  for (const definition of NUMBER_KEYWORDS) ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  ajv.addSchema({ $id: ID, $defs: Object.fromEntries([...parts].map(([key, { schema }]) => [key, schema])) });
  for (const { path, key } of roots) naming(path, () => ajv.getSchema(ID + PART + key));
  return { ajv, refs: Object.fromEntries(roots.map(({ name, key }) => [name, ID + PART + key])) };
}
