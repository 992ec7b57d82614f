// What CloudFormation would do to a stack that 0.1.0 deployed.
import { isDeepStrictEqual } from 'node:util';
import { addContextStacks } from '../../lib/config/context-stacks';
import { stored } from '../fixtures/format-1/stored';
import { identityOf } from '../support/replacement';
import { newApp, skipTemplateValidation } from '../support/stacks';

skipTemplateValidation();

let assembly;
beforeAll(() => {
  const app = newApp();
  addContextStacks(app);
  assembly = app.synth();
});

describe.each(['relaydesk-sandbox', 'relaydesk-production'])('an upgrade of %s', (name) => {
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

  test('keeps each index as it is, and adds at most one to a table', () => {
    const tables = released.filter(({ indexes }) => indexes);
    expect(tables).toHaveLength(4);
    for (const { id, indexes } of tables) {
      const now = current(id).indexes;
      const kept = now.filter((index) => indexes.some((old) => isDeepStrictEqual(index, old)));
      expect([id, kept]).toEqual([id, indexes]);
      expect(now.length - kept.length).toBeLessThanOrEqual(1);
    }
  });
});
