import { findEvents } from '../../../core/queries/find-events';
import { MemoryStack, MINUTE, v } from '../../support/memory-stack';

test("a held event is found under its organization, although its subscription is another's", async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(1), v(3, { tenant_id: 'org_other', data: { organization_id: 'org_other' } }));
  await stack.pass(MINUTE);
  const found = [];
  for await (const row of findEvents(stack.operator, { organization: 'org_other' }))
    found.push([row.eventId, row.state]);
  expect(found).toEqual([['v3', 'held']]);
});
