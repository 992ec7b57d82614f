import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { compileSchemas } from '../../core/schemas/compile-schemas';
import { readSchemaFiles } from '../../core/schemas/schema-files';
import { scratch } from '../support/processes';

const TYPE = 'oem.thing.made.v1';
const D4 = 'http://json-schema.org/draft-04/schema#';
const D6 = 'https://json-schema.org/draft-06/schema';
const D7 = 'http://json-schema.org/draft-07/schema';
const D2019 = 'https://json-schema.org/draft/2019-09/schema';
const D2020 = 'http://json-schema.org/draft/2020-12/schema#';
const text = { type: 'string' };
const whole = { type: 'integer' };
const coupon = { type: 'object', required: ['code'] };

function load(schema, others = {}) {
  const folder = scratch();
  for (const [name, content] of Object.entries({ [`${TYPE}.json`]: schema, ...others })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), JSON.stringify(content));
  }
  const module = { validators: {} };
  const runtimeOnly = (name) => {
    expect(name).toMatch(/^ajv\/dist\/runtime\//);
    return require(name);
  };
  new Function('exports', 'require', compileSchemas(readSchemaFiles(folder)))(module, runtimeOnly);
  return module.validators[TYPE];
}

function holds(validate, valid, invalid) {
  expect(valid.filter((value) => !validate(value))).toEqual([]);
  expect(invalid.filter((value) => validate(value))).toEqual([]);
}

const pet = (name) => ({ allOf: [{ $ref: '#/components/schemas/Pet' }, { properties: { [name]: whole } }] });

test.each([
  ['a decimal multipleOf', { multipleOf: 0.01 }, [19.99, 4.35, 0, -0.07, 1234567890.12], [19.995, 1e-9]],
  ['a whole multipleOf', { multipleOf: 3 }, [9, Number('27021597764222979')], [10, 4.5, 2 ** 52]],
  ['a bound past 2^53', { exclusiveMaximum: 2 ** 63, format: 'int64' }, [Number('9223372036854775807')], [2 ** 64]],
  [
    'unique items',
    { uniqueItems: true },
    [JSON.parse('[9007199254740992,9007199254740993]'), [1, '1']],
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
  ['a length in code points', { maxLength: 2 }, ['😀😀'], ['abc']],
  [
    'nullable with allOf',
    { nullable: true, allOf: [{ $ref: '#/$defs/Coupon' }], $defs: { Coupon: coupon } },
    [null, { code: 1 }],
    [{}],
  ],
  ['nullable with enum', { ...text, nullable: true, enum: ['a'] }, [null, 'a'], ['b']],
  [
    'nullable beside a draft-07 $ref',
    { $schema: D7, nullable: true, $ref: '#/definitions/a', definitions: { a: text } },
    [null, 'a'],
    [1],
  ],
  [
    'nullable branches',
    {
      oneOf: [
        { ...text, nullable: true },
        { ...whole, nullable: true },
      ],
    },
    [null, 1],
    [true],
  ],
  ['nullable: false alone', { nullable: false, example: { $ref: 'nowhere', pattern: '(' }, minimum: 1 }, [1], [0]],
  [
    'a discriminator whose branches extend their parent',
    {
      $ref: '#/components/schemas/Pet',
      components: {
        schemas: {
          Cat: pet('lives'),
          Dog: pet('tricks'),
          Pet: {
            required: ['kind'],
            oneOf: [{ $ref: '#/components/schemas/Cat' }, { $ref: '#/components/schemas/Dog' }],
            discriminator: { propertyName: 'kind', mapping: { cat: '#/components/schemas/Cat' } },
          },
        },
      },
    },
    [
      { kind: 'cat', lives: 9 },
      { kind: 'Dog', lives: 'x' },
    ],
    [{ kind: 'cat', lives: 'x' }, { kind: 'Dog', tricks: 'x' }, {}],
  ],
  ['components kept in $defs', { $ref: '#/components/schemas/A', $defs: { A: text } }, ['a'], [1]],
  [
    'components in a shared file',
    { $ref: '#/components/schemas/A' },
    ['a'],
    [1],
    { 'api.json': { components: { schemas: { A: text } } } },
  ],
  [
    "draft-04's bounds",
    { $schema: D4, minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
    [1, 5],
    [0, 6],
  ],
  [
    "draft-04's id",
    { $schema: D4, items: { $ref: 'urn:a' }, definitions: { a: { id: 'urn:a', ...text } } },
    [['a']],
    [[1]],
  ],
  ["draft-06's tuples", { $schema: D6, items: [text], additionalItems: false }, [['a']], [[1], ['a', 'b']]],
  [
    "draft-06's dependencies",
    { $schema: D6, dependencies: { a: ['b'], c: coupon } },
    [{ a: 1, b: 1 }],
    [{ a: 1 }, { c: 1 }],
  ],
  ['a keyword of a later draft', { $schema: D7, type: 'object', unevaluatedProperties: false }, [{ a: 1 }], [1]],
  [
    '$ref siblings in draft-07',
    { $schema: D7, $ref: '#/definitions/a', maxLength: 1, definitions: { a: text } },
    ['abc'],
    [1],
  ],
  ['$ref siblings in 2019-09', { $schema: D2019, $ref: '#/$defs/a', maxLength: 1, $defs: { a: text } }, ['a'], ['abc']],
  [
    '$recursiveRef',
    { $schema: D2019, $recursiveAnchor: true, $ref: 'tree.json', unevaluatedProperties: false },
    [{ child: { child: {} } }],
    [{ child: { other: 1 } }],
    { 'tree.json': { $schema: D2019, $recursiveAnchor: true, properties: { child: { $recursiveRef: '#' } } } },
  ],
  [
    '$dynamicRef',
    { $ref: 'list.json', $defs: { a: { $dynamicAnchor: 'item', ...text } } },
    [['a']],
    [[1]],
    { 'list.json': { items: { $dynamicRef: '#item' }, $defs: { a: { $dynamicAnchor: 'item' } } } },
  ],
  [
    'a $ref to a later draft',
    { $schema: D4, $ref: 'a.json' },
    [['a']],
    [[1]],
    { 'a.json': { $schema: D2020, prefixItems: [text] } },
  ],
  [
    'a $ref under a nested $id',
    { $id: 'https://example.com/event', items: { $id: 'parts/list', items: { $ref: 'money' } } },
    [[[1]]],
    [[['a']]],
    { 'money.json': { $id: 'https://example.com/parts/money', ...whole } },
  ],
  [
    "a bundler's pointer past a nested $id",
    { items: { $id: 'urn:b', items: { $ref: '#/%24defs/a' } }, $defs: { a: text } },
    [[['a']]],
    [[[1]]],
  ],
  [
    'an id that another file has too',
    { $id: 'urn:event', items: { $ref: 'urn:a' }, $defs: { a: { $id: 'urn:a', ...text } } },
    [['a']],
    [[1]],
    { 'oem.other.v1.json': { $id: 'urn:event', $defs: { a: { $id: 'urn:a', ...whole } } } },
  ],
  [
    'a required token, which is removed before the check',
    {
      $ref: '#/$defs/a',
      properties: { data: { $ref: '#/$defs/a' } },
      $defs: { a: { required: ['verification_token'] } },
    },
    [{}],
    [{ data: {} }],
  ],
  [
    'keywords as names and data',
    { properties: { pattern: { const: { $ref: 'a', pattern: '\\_' } } } },
    [{ pattern: { $ref: 'a', pattern: '\\_' } }],
    [{ pattern: 1 }],
  ],
  ['patternProperties of another dialect', { patternProperties: { '^x\\-': text } }, [{ 'x-a': '' }], [{ 'x-a': 1 }]],
])('a schema with %s means what it says', (_, schema, valid, invalid, ...[others]) => {
  holds(load(schema, others), valid, invalid);
});

test.each([
  ['^[\\w-.]+$', ['a-b.c'], ['a b']],
  ['^(?:a|[\\uD800-\\uDBFF][\\uDC00-\\uDFFF])+$', ['a😀'], ['b']],
  ['^x\\-', ['x-a'], ['xa']],
  ['^{{.+}}$', ['{{a}}'], ['{a}']],
  ['^[[:alpha:]_]\\p{Alnum}\\p{Greek}\\pL$', ['a1αé'], ['11αé']],
  ['(?i)^[a-c]é[^x]$', ['BÉy'], ['dÉy', 'BÉX']],
  ['^a(?i:b)c$', ['aBc'], ['aBC']],
  ['(?sx) ^ a . b $ # note', ['a\nb'], ['a  b']],
  ['\\A(?P<q>a|b)x++(?P=q)\\1\\z', ['axxaa'], ['axxab']],
  ['^(?>a+)a|^b{,2}$', ['bb'], ['aa', 'bbb']],
  ['^\\Qa.b\\E[]a][+-]\\/\\x{41}$', ['a.b]-/A'], ['axb]-/A']],
  ['^(?!\\.)[^\\s@]+(?<=a)[\\u0041-\\u005a]{1,2}?\\b[^]\\ud83d\\ude00\\z', ['aB 😀'], ['.aB 😀']],
])('the pattern %s matches as in its own dialect', (pattern, valid, invalid) => {
  holds(load({ pattern }), valid, invalid);
});

test.each([
  [
    'date-time',
    ['2024-02-29T10:00:00', '2026-01-31 10:00:00.1234567+02:00', '2026-01-01T10:00Z'],
    ['2026-02-29T10:00:00Z', '2026-01-01'],
  ],
  ['duration', ['PT0.5S', '-P1DT2H', '1.02:03:04'], ['P', 'soon']],
  ['email', ['a@localhost', '"a b"@example.com', 'é@例え.jp'], ['nobody']],
  ['uri', ['https://example.com/é?a[]=1', 'about:'], ['/path']],
  ['byte', ['YQ==', 'YQ', '_-8=', 255], ['a b!']],
  ['decimal', [1.5, '1.50'], []],
  ['int32', [5, '5'], []],
])('the format %s takes what generators write', (format, valid, invalid) => {
  holds(load({ format }), valid, invalid);
});

test.each([
  [{ $schema: 'http://json-schema.org/draft-03/schema#' }, 'The drafts that work are'],
  [{ $ref: 'missing.json' }, 'missing.json names nothing in the folder'],
  [{ pattern: '(?R)' }, 'its pattern (?R) has no JavaScript form'],
  [{ type: 'text' }, '#/type must be'],
])('%j fails with the file and the reason', (schema, reason) => {
  expect(() => load(schema)).toThrow(reason);
  expect(() => load(schema)).toThrow(`${TYPE}.json`);
});

test.each(['draft-4', 'draft-7', 'draft-2020-12', 'openapi-3.0'])(
  'what zod writes for %s takes what zod takes',
  (target) => {
    const model = z.object({
      price: z.number().positive().multipleOf(0.01),
      email: z.email().nullable(),
      at: z.iso.datetime({ local: true }),
      pair: z.tuple([z.string(), z.int()]),
      kind: z.discriminatedUnion('is', [z.object({ is: z.literal('a') }), z.object({ is: z.literal('b') })]),
      get next() {
        return model.optional();
      },
    });
    const value = { price: 4.35, email: null, at: '2026-01-01T10:00', pair: ['a', 1], kind: { is: 'b' } };
    holds(
      load(z.toJSONSchema(model, { target })),
      [model.parse({ ...value, next: value })],
      [{ ...value, next: { ...value, price: 0 } }],
    );
  },
);
