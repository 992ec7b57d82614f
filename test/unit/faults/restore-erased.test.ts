import { findEvents } from '../../../core/queries/find-events';
import { exportLines, restoreLines } from '../../support/backup';
import { MemoryStack, OPERATOR, v } from '../../support/memory-stack';

test('an event that a restore erases before any processor has seen it is found under its organization', async () => {
  const stack = new MemoryStack();
  const organization = 'org_customer_demo';
  await stack.store(v(1), { rings: false });
  const lines = await exportLines(stack.operator);
  // An erase that was stopped after its first write.
  await stack.operator.erasures.record({ organizationId: organization, at: stack.time, by: OPERATOR });
  await restoreLines(stack.operator, lines);
  await stack.sweep();
  const found = [];
  for await (const row of findEvents(stack.operator, { organization })) found.push([row.eventId, row.state]);
  expect(found).toEqual([['v1', 'superseded']]);
});
