import { setImmediate as nextTurn } from 'node:timers/promises';
import { printedKey } from '../../../core/forwarding/signature';
import { carryOutRotation } from '../../../core/operations/rotate-forwarding';
import { verifies } from '../../support/backend';
import { gate, v } from '../../support/memory-stack';
import { forwarding } from './forwarding-stack';

const rotate = ({ stack, secret }) =>
  carryOutRotation(stack.operator, async (value) => void Object.assign(secret, { value }));
const haveNewKey = ({ backend, secret }) => backend.requests.map((each) => verifies(printedKey(secret.value), each));

test('rotate waits for a run that holds the old key, and not for the runs after it', async () => {
  const gates = { 2: gate(), 3: gate() };
  const made = await forwarding({ handlers: { onChange: (state) => gates[state.resource_version].wait() } });
  await made.stack.store(v(2));
  await made.stack.store(v(3));
  const working = made.stack.work();
  await gates[2].reached;
  let returned = false;
  const rotating = rotate(made).then(() => {
    returned = true;
  });
  for (let turn = 0; turn < 50; turn++) await nextTurn();
  expect(returned).toBe(false);
  made.stack.time += 3000;
  gates[2].open();
  await Promise.all([gates[3].reached, rotating]);
  gates[3].open();
  await working;
  expect(haveNewKey(made)).toEqual([false, true]);
});

test('a processor that was slow to take its lease does not sign with the old key after rotate has returned', async () => {
  const made = await forwarding();
  const lease = made.stack.pause(
    ({ method, args }) => method === 'replace' && JSON.stringify(args).includes('"lease":{'),
  );
  const delivering = made.stack.deliver(v(2));
  await lease.reached;
  await rotate(made);
  made.stack.time += 3000;
  lease.open();
  await delivering;
  expect(haveNewKey(made)).toEqual([true]);
  expect(made.backend.bodies()[0].context.attempt).toBe(1);
});

test('a rotation that was stopped after it stored the key is put right by the next', async () => {
  const made = await forwarding();
  await made.stack.deliver(v(2));
  made.stack.fail(({ actor }) => actor === 'operator');
  await expect(rotate(made)).rejects.toThrow('the store is down');
  await rotate(made);
  await made.stack.deliver(v(3));
  expect(haveNewKey(made)).toEqual([false, true]);
});
