import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gvhook, scratch } from '../../support/processes';

const closed = (properties, more) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...more,
});
const text = { type: 'string' };
const money = closed({ cents: { type: 'integer' } });

test.each([
  [
    'a $ref with properties beside it',
    { $ref: 'shared.json', properties: { a: text } },
    money,
    'Root = Shared & { a?: string;',
  ],
  [
    'a $ref by file name, under an $id',
    closed({ a: { $ref: 'shared.json' } }, { $id: 'https://example.com/a/b' }),
    money,
    'Shared { cents: number; }',
  ],
  [
    'a $ref by $id',
    closed({ a: { $ref: 'urn:example:money' } }),
    { ...money, $id: 'urn:example:money' },
    'Money { cents: number; }',
  ],
  [
    'an $anchor',
    closed({ a: { $ref: '#money' } }, { $defs: { m: { ...money, $anchor: 'money' } } }),
    undefined,
    'Money { cents: number; }',
  ],
  [
    'a recursive part in another file',
    closed({ a: { $ref: 'shared.json#/$defs/tree' } }),
    { $defs: { tree: { anyOf: [text, { type: 'array', items: { $ref: '#/$defs/tree' } }] } } },
    'Tree = string | Tree[]',
  ],
  [
    'a choice of required fields',
    closed({ id: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    undefined,
    'Root { id: string; }',
  ],
  [
    'nullable beside allOf',
    closed({ a: { nullable: true, allOf: [{ $ref: 'shared.json' }] } }),
    money,
    'a: Shared | null;',
  ],
  [
    "draft-04's tuples and $ref siblings",
    closed(
      { a: { type: 'array', items: [{ $ref: 'shared.json', type: 'string' }], additionalItems: false, minItems: 1 } },
      { $schema: 'http://json-schema.org/draft-04/schema#' },
    ),
    money,
    'a: [Shared];',
  ],
  [
    'prefixItems',
    closed({ a: { type: 'array', prefixItems: [text, { type: 'number' }], items: false, minItems: 2 } }),
    undefined,
    'a: [string, number];',
  ],
  [
    'nullable, and a property of that name',
    closed({ nullable: { ...text, nullable: true } }),
    undefined,
    'nullable: string | null;',
  ],
  [
    "another regex dialect's escapes",
    closed({ a: { ...text, pattern: '^[a-z\\-\\_]+\\@$' } }),
    undefined,
    'a: string;',
  ],
])('a schema with %s compiles, and gets the right type', async (_, schema, shared, expected) => {
  const folder = scratch();
  writeFileSync(join(folder, 'oem.thing.made.v1.json'), JSON.stringify(schema));
  if (shared) writeFileSync(join(folder, 'shared.json'), JSON.stringify(shared));
  const { stdout, stderr } = await gvhook(['types', folder]);
  expect(stderr + stdout.replace(/\s+/g, ' ')).toContain(expected);
});
