import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture, gvhook, ROOT, run, saved, scratch } from '../../support/processes';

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

test('gvhook types writes types that createProcessor and createCallbacks check handlers against', async () => {
  const out = saved('events.ts', '');
  expect(await gvhook(['types', fixture('schemas'), '--out', out])).toMatchObject({ code: 0, stderr: '' });
  const handlers = (status) => `
    import { createCallbacks, createProcessor, type Subscription, type WebhookEvent } from 'goodvision-webhooks/runtime';
    import type { Callbacks, Events } from './events';
    declare const issued: Required<Events['oem.subscription.activated.v1']['data']> & { environment: 'sandbox' };
    createProcessor<Events>({ on: {
      'oem.subscription.activated.v1': (event) => event.data.status === '${status}',
      'oem.invoice.paid.v2': (event) => event.data.total.cents.toFixed(),
      'oem.access_context.changed.v1': (event) => event.data.subject_id.trim(),
    } });
    createProcessor<Events>({
      onChange: (subscription) => subscription.status satisfies 'active' | 'cancelled',
      reconcile: async () => issued,
    });
    createProcessor<Events>({ onEvent: (event, { eventId }) => event.event_id === eventId });
    createProcessor({ onEvent: (event) => event.resource_version.toFixed() });
    // @ts-expect-error: not every event is an invoice
    createProcessor<Events>({ onEvent: (event) => event.data.total.cents });
    // @ts-expect-error: the issued schema has no such status
    createProcessor<Events>({ reconcile: () => ({ ...issued, status: 'paused' }) });
    // @ts-expect-error: a wildcard
    createProcessor<Events>({ on: { 'oem.subscription.*.v1': () => {} } });
    // @ts-expect-error: a wildcard
    createProcessor({ on: { 'oem.subscription.*.v1': () => {} } });
    // @ts-expect-error: a wildcard
    createProcessor({ on: { '*': () => {} } });
    // @ts-expect-error: not an event type
    createProcessor<Events>({ on: { subscriptionEvents: () => {} } });

    const save = (subscription: Subscription) => subscription.anything;
    declare const summary: Subscription;
    declare const type: string;
    declare const reactions: Record<string, (event: WebhookEvent) => void>;
    createProcessor<Events>({ onChange: save });
    createProcessor<Omit<Events, 'subscriptionEvents'>>({ onChange: save, reconcile: () => summary });
    createProcessor({ on: { 'oem.subscription.any_name.v1': (event) => save(event.data) }, reconcile: () => summary });
    createProcessor({ on: { [type]: () => {} } });
    createProcessor({ on: reactions });
    // @ts-expect-error: a wildcard, beside a handler that needs its parameter's type
    createProcessor({ on: { 'oem.subscription.a.v1': (event) => event.data, 'oem.subscription.a*.v1': () => {} } });
    // @ts-expect-error: not a built-in type
    createProcessor({ on: { 'oem.subscriptoin.a.v1': () => {} } });
    // @ts-expect-error: a wildcard
    const handlers: import('goodvision-webhooks/runtime').Handlers = { on: { 'oem.subscription.*.v1': () => {} } };
    createCallbacks<Callbacks>({ 'token.agent.action.v1': async (request) => ({ done: request.action }) });`;
  const compile = (source) => {
    const paths = { 'goodvision-webhooks/runtime': [join(ROOT, 'dist/types/lambda/runtime.d.ts')] };
    writeFileSync(join(out, '../handlers.ts'), source);
    writeFileSync(
      join(out, '../tsconfig.json'),
      JSON.stringify({ compilerOptions: { strict: true, noEmit: true, paths } }),
    );
    return run(join(ROOT, 'node_modules/.bin/tsc'), ['-p', join(out, '..')]);
  };
  expect(await compile(handlers('active'))).toMatchObject({ code: 0, stdout: '' });
  expect((await compile(handlers('paused'))).stdout).toContain('no overlap');
  expect(readFileSync(out, 'utf8')).toContain("'active' | 'cancelled'");
});
