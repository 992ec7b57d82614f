import Ajv, { type Options } from 'ajv';
import Ajv2020 from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import addFormats from 'ajv-formats';
import { SchemaError, type SchemaFile } from './schema-files';

type Dialect = 'draft-07' | '2020-12';

// Not strict: an issued schema may carry keywords and formats of GoodVision's own, which JSON Schema says to ignore.
const OPTIONS: Options = {
  strict: false,
  logger: false,
  validateSchema: false,
  ownProperties: true,
  code: { source: true },
};

function dialectOf({ path, schema: { $schema = '2020-12' } }: SchemaFile): Dialect {
  const dialect = (['draft-07', '2020-12'] as const).find((name) => String($schema).includes(name));
  if (!dialect) throw new SchemaError(path, `has $schema ${$schema}. Only draft-07 and 2020-12 are supported.`);
  return dialect;
}

/** The source of a CommonJS module that exports `validators`, with no compiler left in it. */
export function compileSchemas(files: readonly SchemaFile[]): string {
  const modules = (['draft-07', '2020-12'] as const).map((dialect) => compileDialect(dialect, files));
  return `exports.validators = {};\n${modules.map((code) => `((exports) => {${code}})(exports.validators);`).join('\n')}`;
}

function compileDialect(dialect: Dialect, files: readonly SchemaFile[]): string {
  const own = files.filter((file) => dialectOf(file) === dialect);
  if (own.length === 0) return '';
  const ajv = addFormats(dialect === 'draft-07' ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS));
  // A draft-07 schema may not refer to a 2020-12 one, whose newer keywords it would ignore.
  const reachable = files.filter((file) => dialect === '2020-12' || own.includes(file) || !file.schema.$schema);
  for (const file of reachable) {
    const { $schema, ...schema } = file.schema;
    naming(file, () => {
      if (own.includes(file) && !ajv.validateSchema(schema))
        throw new Error(ajv.errorsText(ajv.errors, { dataVar: '#' }));
      ajv.addSchema(schema);
    });
  }
  const entries = own.filter(({ name }) => name);
  for (const file of entries) naming(file, () => ajv.getSchema(file.id));
  return standaloneCode(ajv, Object.fromEntries(entries.map(({ name, id }) => [name, id])));
}

function naming({ path }: SchemaFile, work: () => unknown): void {
  try {
    work();
  } catch (error) {
    throw new SchemaError(path, `is not a usable schema: ${(error as Error).message}`);
  }
}
