// Runs a function's bundle as Lambda would: a fresh Node 24, AWS over TLS, and after init a share of a core.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marshall } from '@aws-sdk/util-dynamodb';
import { CREDENTIAL_NAMES } from '../core/protocol/credential-names';
import { controlKey } from '../core/store/control';
import { indexedByTime } from '../core/store/inbox';
import { subscriptionStream } from '../core/store/inbox-row';
import { attributesOf } from '../core/store/ring';
import { received } from '../core/stream/transitions';
import { synthesize } from '../local/assembly/synthesize';
import { partOf, resourcesOf } from '../local/assembly/template';
import { certificate } from '../test/support/certificate';
import { gatewayEvent, node24 } from '../test/support/lambda';
import { event, signed, unique } from '../test/support/platform';
import { fixture, range, run, scratch } from '../test/support/processes';

const WHOLE_CORE_MB = 1769;

const SCOPE = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: ['org_customer_demo'],
};

export const deliveries = (count, fields?, options?) =>
  range(0, count).map(() => gatewayEvent(signed(event(fields), options)));

/** Messages as our receiver sends them. Each event has its subscription's id, which canned-aws.js relies on. */
export const rings = (count) =>
  range(0, count).map(() => {
    const id = unique('evt');
    const { StringValue } = attributesOf({ hint: { stream: subscriptionStream(id), resourceId: id } }).hint;
    return { Records: [{ body: id, messageAttributes: { hint: { stringValue: StringValue } } }] };
  });

/** What sharing a core adds to the time between two moments, for a function with this memory. */
export const stretch = (from, to, memorySize) => (to.cpu - from.cpu) * (Math.max(WHOLE_CORE_MB / memorySize, 1) - 1);

/** When a function with this memory would have reached a moment. Only its CPU time after init stretches. */
export const onLambda = ({ moments }, name, memorySize) =>
  moments[name].wall + stretch(moments.init, moments[name], memorySize);

/** The bundles and sizes that a stack with these props deploys. */
export async function deployed(props) {
  const outdir = scratch();
  await run(process.execPath, [fixture('app.js')], { env: { CDK_OUTDIR: outdir, TEST_PROPS: JSON.stringify(props) } });
  const [{ template, assets }] = (await synthesize(outdir, outdir, console.error)).stacks;
  const find = (part, file) => {
    const [, { Properties }] = resourcesOf(template).find(([, resource]) => partOf(resource)?.part === part);
    return { bundle: join(assets.get(Properties.Code.S3Key), file), memorySize: Properties.MemorySize };
  };
  return {
    template,
    receiver: find('receiver', 'index.cjs'),
    processor: find('processor', 'index.mjs'),
  };
}

function cannedRows() {
  const value = event({ version: 3 });
  const inbox = { ...indexedByTime(received({ value, text: JSON.stringify(value) }, 'delivery', 0)), revision: '1' };
  const head = {
    stream: inbox.stream,
    position: '#',
    version: 2,
    summary: JSON.stringify({ ...value.data, resource_version: 2 }),
    organizationId: inbox.organizationId,
    revision: '1',
    lastCommit: { eventId: 'last', replays: 0 },
  };
  const versions = Object.fromEntries(CREDENTIAL_NAMES.map((name) => [name, ['v1']]));
  return {
    inbox: marshall(inbox, { removeUndefinedValues: true }),
    head: marshall(head),
    proofs: marshall({ id: 'proofs', versions, revision: '1' }),
    policy: marshall({ ...controlKey('policy'), value: { activeStatuses: ['active'] }, revision: '1' }),
    upserted: marshall(value.data),
  };
}

export async function lambdaBench() {
  const { key, cert, path } = await certificate();
  const aws = fork(join(__dirname, 'canned-aws.js'), { execPath: node24(), execArgv: [] });
  const ask = async (message) => {
    aws.send(message);
    return (await once(aws, 'message'))[0];
  };
  const endpoints = await ask({ key, cert, rows: cannedRows() });
  const file = join(scratch(), 'events.json');

  /**
   * With a `status`, every answer must have it. Without, every event must reach the user's handler. `pause` comes
   * between events. With `callTakes`, each invocation after the warm-up lists its calls.
   */
  async function invoke(bundle, events, options = {}) {
    const { warmUp = 0, pause = 0, callTakes = 0, status, encrypted = false, flags = [] } = options;
    writeFileSync(file, JSON.stringify(events));
    const settings = {
      ...SCOPE,
      encrypted,
      rotationWindow: 3_600_000,
      gapWindow: 300_000,
      retryFor: 300_000,
      groupsPerCustomer: 2,
    };
    const warmFile = `${file}.warm`;
    rmSync(warmFile, { force: true });
    await ask({ callTakes, warmFile: warmUp > 0 && callTakes > 0 ? warmFile : undefined });
    const args = [...flags, join(__dirname, 'invoke.js'), bundle, file, String(warmUp), String(pause)];
    const { stderr, code } = await run(node24(), args, {
      env: {
        NODE_EXTRA_CA_CERTS: path,
        ...endpoints,
        GOODVISION_CLIENT: 'gv1:us-east-1:inbox:subscriptions:quarantine',
        GVHOOK_NAME: 'bench',
        GVHOOK_SETTINGS: JSON.stringify(settings),
        GVHOOK_NONCES_TABLE: 'nonces',
        GVHOOK_INBOX_TABLE: 'inbox',
        GVHOOK_SUBSCRIPTIONS_TABLE: 'subscriptions',
        GVHOOK_QUARANTINE_TABLE: 'quarantine',
        GVHOOK_QUEUE_URL: `${endpoints.AWS_ENDPOINT_URL_SQS}/0/queue.fifo`,
        GVHOOK_SIGNING_SECRET_ARN: 'signing',
        GVHOOK_VERIFICATION_TOKEN_ARN: 'token',
        GVHOOK_ENCRYPT_KEY_ARN: 'key',
      },
    });
    if (code !== 0) throw new Error(`${bundle} failed: ${stderr}`);
    const result = JSON.parse(readFileSync(`${file}.result`, 'utf8'));
    if (status && String(result.statuses) !== String(status)) throw new Error(`${bundle} answered ${result.statuses}`);
    if (!status && !result.invocations.every(({ handler }) => handler)) throw new Error(`${bundle} left an event out`);
    const calls = await ask({ callTakes: 0 });
    for (const each of result.invocations)
      each.calls = calls.filter(({ at }) => at >= each.start.at && at < each.answer.at);
    return result;
  }

  return { invoke, stop: () => aws.disconnect() };
}
