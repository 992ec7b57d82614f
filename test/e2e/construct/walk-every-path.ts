// One run down every path, with marked values and every AWS call recorded.
import { setTimeout as sleep } from 'node:timers/promises';
import { from, onTable } from '../../support/aws-proxy';
import { TestBackend } from '../../support/backend';
import { Dev } from '../../support/dev';
import { CALLBACK, CANCELLED, challenge, event, MEMBERSHIP, signed, unique } from '../../support/platform';
import { fixture, gvhook, saved, until } from '../../support/processes';

const CREDENTIALS = { secret: 'MARKED-secret', token: 'MARKED-token', key: 'MARKED-key' };
export const FIELD = 'MARKEDFIELD';
const marked = (fields = {}) => event({ ...fields, producer: FIELD, data: { plan_code: FIELD, ...fields.data } });

const PROPS = {
  handlers: fixture('handlers.ts'),
  schemas: fixture('schemas'),
  callbacks: fixture('callbacks.ts'),
  encrypted: true,
  eventBus: true,
  vpc: true,
  tracing: true,
  reconcileEvery: 3600,
  gapWindow: 1,
  retryFor: 1,
  lapseWindow: 3600,
};

let dev;
let tables;
let forwardingKey;
const responses = [];
/** The output of the commands whose job is to show an event's content. */
const shown = [];

async function post(sample, options) {
  const reply = await dev.post(signed(sample, { ...CREDENTIALS, ...options }));
  responses.push(reply);
  return reply.status;
}

async function as(role, args, options) {
  const result = await dev.cliAs(role, args, options);
  if (result.stderr) throw new Error(result.stderr);
  if (['show', 'list'].includes(args[1]) || args[0] === 'subscriptions') shown.push(dev.printed.pop());
}

/** Waits for a whole sweep. The next to be logged may have begun already. */
function untilSwept() {
  const sweeps = () => dev.logs.filter(({ message }) => message === 'sweep').length;
  const before = sweeps();
  return until(() => sweeps() >= before + 2);
}

async function rotateToMarkedValues() {
  const values = {
    'signing-secret': CREDENTIALS.secret,
    'verification-token': CREDENTIALS.token,
    'encrypt-key': CREDENTIALS.key,
  };
  await as('Operator', ['secrets', 'begin']);
  await post(marked());
  await Promise.all(Object.entries(values).map(([name, input]) => as('Operator', ['secrets', 'set', name], { input })));
  await post(marked(), { token: 'demo-verification-token-only' });
  await as('Operator', ['secrets', 'retire']);
  await dev.cli(['secrets', 'set', 'signing-secret', CREDENTIALS.secret]);
  await dev.cli(['secrets', 'set', CREDENTIALS.secret]);
}

async function walkTheReceiver() {
  await dev.post(challenge('MARKED-challenge', 'MARKED-challenge-token'));
  responses.push(await dev.post(challenge(['MARKED-challenge'])));
  const known = marked();
  const failures = [
    { secret: 'MARKED-forged' },
    { token: 'MARKED-wrong' },
    { key: 'MARKED-other' },
    { key: undefined },
    { key: undefined, plaintext: `{"${FIELD}` },
    { plaintext: `{"${FIELD}` },
    { plaintext: FIELD.repeat(30_000) },
    { timestamp: FIELD },
    { nonce: 'twice' },
    { nonce: 'twice' },
    {},
  ];
  for (const options of failures) await post(known, options);
  await post({ ...known, occurred_at: '2027-01-01T00:00:00Z' });
  for (const data of [{ status: FIELD }, { created_at: FIELD }, { product_code: FIELD }]) await post(marked({ data }));
  await post(marked({ event_id: unique('evt_webhook_test') }));
  for (const table of ['nonces', 'inbox', 'quarantine']) {
    const echo = (call) =>
      onTable(table, call) && {
        status: 400,
        body: { __type: 'ValidationException', message: JSON.stringify(call.input) },
      };
    await dev.aws.during(echo, () => post(marked({ data: table === 'quarantine' ? { product_code: FIELD } : {} })));
  }
  dev.misbehave({ fail: 'throw' });
  for (const action of ['fine', 'fail', 'misshape'])
    await post({ event_id: unique('evt'), event_type: CALLBACK, action, plan_code: FIELD });
}

async function walkTheProcessor() {
  const id = unique('sub');
  const [start, gap, late, failing] = [
    marked({ id }),
    marked({ id, version: 4 }),
    marked({ id, version: 3, event_type: CANCELLED }),
    marked(),
  ];
  dev.misbehave({ [failing.event_id]: 'throw' });
  await dev.aws.during(
    ({ action }) => action === 'events:PutEvents' && 'down',
    async () => {
      await post(start);
      await dev.reached('processed', start);
    },
  );
  for (const sample of [gap, failing, marked({ event_type: MEMBERSHIP, data: { subject_id: FIELD } })])
    await post(sample);
  await until(() => dev.logs.some(({ OverdueGaps }) => OverdueGaps));
  await as('Operator', ['events', 'release', gap.event_id, '--yes']);
  await dev.reached('processed', gap);
  await post(late);
  await post(marked({ id, version: 4, data: { status: 'cancelled' } }));
  await dev.reached('failed', failing);
  await as('Reader', ['events', 'list', '--state', 'failed']);
  await (await dev.clientAs('App')).customer('org_customer_demo');
  await as('Reader', ['events', 'list', '--organization', 'org_customer_demo']);
  await as('Reader', ['events', 'show', failing.event_id]);
  await as('Reader', ['subscriptions', 'show', id]);
  await dev.aws.during(
    (call) => from('processor', call) && 'down',
    async () => {
      await post(marked());
      await until(() => dev.logs.some(({ message }) => message === 'processor failed'));
    },
  );
}

/** A row as release 0.1.0 left it, and a backfill that has yet to reach it. */
async function walkTheUpgrade() {
  const { timeShard, ...row } = (await dev.rows('inbox')).find(({ state }) => state.S === 'processed');
  await dev.engine('DynamoDB_20120810.PutItem', { TableName: dev.tableName('inbox'), Item: row });
  const Key = { stream: { S: 'control' }, position: { S: 'backfill' } };
  const isDown = (call) => from('sweeper', call) && call.action === 'dynamodb:Scan' && 'down';
  await dev.aws.during(isDown, async () => {
    await dev.engine('DynamoDB_20120810.DeleteItem', { TableName: dev.tableName('subscriptions'), Key });
    await as('Reader', ['events', 'list']);
    await as('Reader', ['subscriptions', 'list']);
  });
  await until(async () => (await dev.rows('subscriptions')).some(({ value }) => value?.M?.stage?.S === 'done'));
}

/** A run that takes long hands the next one on to a new invocation. */
async function walkASlowRun() {
  const id = unique('sub');
  const [slow, next] = [marked({ id }), marked({ id, version: 3 })];
  await post(next);
  await dev.reached('held', next);
  dev.misbehave({ [slow.event_id]: 'wait' });
  await post(slow);
  await until(() => dev.handled(id).length > 0);
  await sleep(1500);
  dev.misbehave({});
  await dev.reached('processed', next);
}

async function walkTheCommands() {
  const early = marked({ data: { product_code: 'later' } });
  const held = marked({ version: 9 });
  await post(early);
  await dev.redeploy({ ...PROPS, productCodes: ['relaydesk', 'later'], gapWindow: 300 });
  await post(held);
  await dev.reached('held', held);
  await walkASlowRun();
  const file = saved('existing.jsonl', JSON.stringify(marked().data));
  for (const command of [
    ['events', 'list'],
    ['subscriptions', 'list'],
  ])
    await as('Reader', command);
  await as('Operator', ['doctor']);
  await as('Operator', ['forwarding', 'rotate', '--yes']);
  await as('Backend', ['forwarding', 'secret']);
  forwardingKey = dev.printed.pop().stdout.trim().replace('whsec_', '');
  await as('Operator', ['events', 'readmit', early.event_id, '--yes']);
  await as('Operator', ['events', 'replay', '--state', 'failed', '--yes']);
  await as('Operator', ['subscriptions', 'import', file, '--yes']);
  await as('Operator', ['pause', '--yes']);
  await as('Operator', ['subscriptions', 'resync', '--all', '--yes']);
  await as('Operator', ['resume', '--yes']);
  await as('Operator', ['subscriptions', 'resync', '--organization', 'org_customer_demo', '--yes']);
  await dev.cli(['send', '--set', `data.plan_code=${FIELD}`]);
  const { headers, body } = signed(marked(), { ...CREDENTIALS, token: 'MARKED-wrong' });
  await dev.cli([
    'verify',
    saved(
      'request.http',
      `${Object.entries(headers)
        .map(([name, value]) => `${name}: ${value}\n`)
        .join('')}\n${body}`,
    ),
  ]);
  dev.printed.push(await gvhook(['audit', '--app', `${dev.data}/gvhook.out`]));
  await until(async () => !(await dev.rows('inbox')).some(({ state }) => state.S === 'pending'));
  await untilSwept();
  tables = await Promise.all(['nonces', 'inbox', 'subscriptions', 'quarantine'].map((part) => dev.rows(part)));
  await as('Operator', ['erase', '--organization', 'org_customer_demo', '--yes']);
}

/** Gives the evidence. */
export async function walkEveryPath() {
  Object.assign(PROPS, { forwardTo: { url: (await TestBackend.start()).url } });
  dev = await Dev.start(PROPS);
  for (const walk of [rotateToMarkedValues, walkTheReceiver, walkTheProcessor, walkTheUpgrade, walkTheCommands])
    await walk();
  return { dev, responses, shown, tables, forwardingKey };
}
