// What CloudFormation would do to a stack that each release deployed.
import { isDeepStrictEqual } from 'node:util';
import { addContextStacks } from '../../lib/config/context-stacks';
import { RELEASES } from '../fixtures/releases';
import { identityOf } from '../support/replacement';
import { newApp, skipTemplateValidation } from '../support/stacks';

skipTemplateValidation();

let assembly;
beforeAll(() => {
  const app = newApp();
  addContextStacks(app);
  assembly = app.synth();
});

/** CloudFormation adds one index to a table in one update, and the step from 0.1.0 has taken it. */
const NEW_INDEXES = { '0.1.0': 1, '0.2.0': 0 };

const UPGRADES = RELEASES.flatMap((release) =>
  ['relaydesk-sandbox', 'relaydesk-production'].map((name) => ({ ...release, name })),
);

describe.each(UPGRADES)('an upgrade of $name from $release', ({ name, release, stored }) => {
  const released = stored('resources').filter(({ stack }) => stack === name);
  const current = (id) => {
    const resource = assembly.getStackByName(name).template.Resources[id];
    return resource && identityOf(resource);
  };

  test('removes and replaces no resource', () => {
    const withoutIndexes = (id, { Type, DeletionPolicy, fixed } = {}) => ({ id, Type, DeletionPolicy, fixed });
    expect(released.length).toBeGreaterThan(40);
    expect(released.map(({ id }) => withoutIndexes(id, current(id)))).toEqual(
      released.map((resource) => withoutIndexes(resource.id, resource)),
    );
  });

  test(`keeps each index as it is, and adds at most ${NEW_INDEXES[release]} to a table`, () => {
    const tables = released.filter(({ indexes }) => indexes);
    expect(tables).toHaveLength(4);
    for (const { id, indexes } of tables) {
      const now = current(id).indexes;
      const kept = now.filter((index) => indexes.some((old) => isDeepStrictEqual(index, old)));
      expect([id, kept]).toEqual([id, indexes]);
      expect(now.length - kept.length).toBeLessThanOrEqual(NEW_INDEXES[release]);
    }
  });
});
