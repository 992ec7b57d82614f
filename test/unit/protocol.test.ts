import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { credentialKey } from '../../core/protocol/credentials';
import { contentDigest } from '../../core/protocol/exact-json';
import { EXAMPLE_EVENT } from '../../core/protocol/example';
import { REFUSAL_STATUS } from '../../core/protocol/refusal';
import { sign } from '../../core/protocol/signature';
import { DEMO, GUIDE_BODY } from '../support/platform';
import { ROOT } from '../support/processes';

test("the guide's example has the guide's signature", () => {
  const attempt = { timestamp: '1791244800', nonce: 'nonce_demo_activation_001' };
  expect(sign(credentialKey('signing-secret', DEMO.secret), attempt, GUIDE_BODY)).toBe(
    'sha256=675ba54e260ff141e61a1090a6b4277710fc9b80e4205b55f4d0dc86fee56d53',
  );
});

test("our example event is the guide's", () => {
  expect({ ...EXAMPLE_EVENT, verification_token: DEMO.token }).toEqual(JSON.parse(GUIDE_BODY.toString()));
});

test.each([
  ['{"a":1,"b":[true,null]}', '{ "b": [ true, null ],\n"a": 1 }'],
  ['{"a":"é"}', '{"a":"\\u00e9"}'],
  ['{"a":1.50}', '{"a":15E-1}'],
  ['{"a":100}', '{"a":1e2}'],
])('%s is the same content as %s', (one, other) => {
  expect(contentDigest(one)).toBe(contentDigest(other));
});

test.each([
  ['{"a":9007199254740992}', '{"a":9007199254740993}'],
  ['{"a":1}', '{"a":"1"}'],
  ['{"a":-1}', '{"a":1}'],
  ['{"a":[1,2]}', '{"a":[2,1]}'],
  ['{"a":[[]]}', '{"a":[]}'],
  ['{"__proto__":1}', '{}'],
  ['{"a":"\\ud800"}', '{"a":"\\ud801"}'],
])('%s is other content than %s', (one, other) => {
  expect(contentDigest(one)).not.toBe(contentDigest(other));
});

test('two values have one digest exactly when they are equal', () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(0, 10, 0.1, [], {}, ''));
  const sorted = (json) =>
    JSON.stringify(json, (_, each) =>
      each?.constructor === Object
        ? Object.entries(each)
            .sort()
            .concat([['{}']])
        : each,
    );
  fc.assert(
    fc.property(value, value, (a, b) => {
      const same = contentDigest(JSON.stringify([a])) === contentDigest(JSON.stringify([b], undefined, 2));
      expect(same).toBe(sorted(a) === sorted(b));
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test("the docs' table of refusals is the code's", () => {
  const page = readFileSync(join(ROOT, 'docs/reference.md'), 'utf8');
  const documented = [...page.matchAll(/^\| [^|]+ \| (\d{3}) \| `(\w+)` \|/gm)].map(([, status, code]) => [
    code,
    Number(status),
  ]);
  expect(Object.fromEntries(documented)).toEqual(REFUSAL_STATUS);
});
