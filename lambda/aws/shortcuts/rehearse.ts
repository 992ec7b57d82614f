// Most of a first message's CPU time goes to running code for the first time. This runs that code once, on nothing real.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SYSTEM_CLOCK } from '../../../core/clock';
import { EXAMPLE_EVENT } from '../../../core/protocol/example';
import { PROCESSOR_DEFAULTS } from '../../../core/settings';
import { DynamoTable } from '../../../core/store/dynamo-table';
import { INBOX_LAYOUT } from '../../../core/store/inbox';
import type { InboxRow } from '../../../core/store/inbox-row';
import { MemoryTable } from '../../../core/store/memory-table';
import { openStreamStores } from '../../../core/store/stores';
import { drain } from '../../../core/stream/drain';
import type { Processor } from '../../../core/stream/processor';
import { received } from '../../../core/stream/transitions';
import { createClient, IN_BACKGROUND } from '../create-client';

/** Drains the guide's example on tables in memory, with no handlers. Returns its row, as written by a client that sends nothing. */
export async function rehearse(): Promise<InboxRow | undefined> {
  // Two turns of the event loop let the handshakes end and the real reads go out. This then runs while they are awaited.
  await nextTurn();
  await nextTurn();
  const access = { ...openStreamStores((_, layout) => new MemoryTable(layout)), ...SYSTEM_CLOCK };
  const row = received({ text: JSON.stringify(EXAMPLE_EVENT), value: EXAMPLE_EVENT }, undefined, access.now());
  await access.inbox.admit(row);
  await access.entries.add(row);
  const processor: Processor = {
    ...access,
    settings: PROCESSOR_DEFAULTS,
    handlers: {},
    doorbell: { ring: async () => {} },
    retries: { ring: async () => {} },
    report: () => {},
  };
  await drain(processor, { eventId: row.eventId, hint: row }, Infinity);

  const client = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
  client.config.requestHandler.handle = async () => ({
    response: { statusCode: 200, headers: {}, body: Buffer.from('{}') },
  });
  const drained = await access.inbox.get(row.eventId);
  return drained && new DynamoTable<InboxRow>(client, 'rehearsal', INBOX_LAYOUT).replace(undefined, drained);
}
