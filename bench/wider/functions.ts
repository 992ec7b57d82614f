import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEMO_KEY } from '../../test/support/platform';
import { fixture, gvhook, ROOT, range, scratch } from '../../test/support/processes';
import { deliveries, deployed, lambdaBench } from '../lambda';
import { measure, timed } from './measure';

function schemaFolder(count) {
  const folder = scratch();
  cpSync(fixture('schemas'), folder, { recursive: true });
  const { $id, ...schema } = JSON.parse(readFileSync(join(folder, 'oem.subscription.activated.v1.json'), 'utf8'));
  for (const at of range(0, count))
    writeFileSync(join(folder, `oem.subscription.kind${at}.v1.json`), JSON.stringify(schema));
  return folder;
}

export async function functions() {
  const lambda = await lambdaBench();
  const receiver = join(ROOT, 'dist/functions/receiver/index.cjs');
  const cpu = async (bundle, events, options) =>
    (await lambda.invoke(bundle, events, { warmUp: events.length / 5, ...options })).cpuPerEvent;
  const cold = async (bundle, events) =>
    (await lambda.invoke(bundle, events, { status: 204 })).moments.firstAnswer.wall;
  const lines = (kb) => ({ lines: range(0, kb * 25).map((at) => ({ sku: `item ${at}`, price: at + 0.25, n: 1 })) });

  await measure('Receiver, CPU per event (KB)', [20, 200], 3, (kb) =>
    cpu(receiver, deliveries(200, lines(kb)), { status: 204 }),
  );
  await measure('The same, encrypted (KB)', [18, 180], 3, (kb) =>
    cpu(receiver, deliveries(200, lines(kb), { key: DEMO_KEY }), { status: 204, encrypted: true }),
  );
  await measure('Receiver, CPU per encrypted 1 KB event', [''], 3, () =>
    cpu(receiver, deliveries(2500, {}, { key: DEMO_KEY }), { status: 204, encrypted: true }),
  );

  const folders = { 2: schemaFolder(2), 20: schemaFolder(20) };
  const withSchemas = {};
  await measure('Synth with handlers (issued schemas)', [2, 20], 3, (count) =>
    timed(
      async () =>
        (withSchemas[count] = await deployed({
          schemas: folders[count],
          handlers: join(__dirname, '../handlers.ts'),
        })),
    ),
  );
  const issued = (count) => withSchemas[count].receiver.bundle;
  await measure('Receiver, first event from process start (issued schemas)', [2, 20], 15, (count) =>
    cold(issued(count), deliveries(1)),
  );
  await measure('Receiver, CPU per event (issued schemas)', [2, 20], 3, (count) =>
    cpu(issued(count), deliveries(2500), { status: 204 }),
  );
  await measure('gvhook types (issued schemas)', [2, 20], 3, (count) => timed(() => gvhook(['types', folders[count]])));
  lambda.stop();
}
