import '../test/support/offline';
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { marshall } from '@aws-sdk/util-dynamodb';
import { columns } from '../cli/terminal/terminal';
import { indexedByTime } from '../core/store/inbox';
import { received } from '../core/stream/transitions';
import { gatewayEvent, node24 } from '../test/support/lambda';
import { event, signed } from '../test/support/platform';
import { range, run, scratch } from '../test/support/processes';

// Once Node 24 is fetched: this variable makes every process, the empty one too, read the root certificates at start.
node24();
delete process.env.NODE_EXTRA_CA_CERTS;

const SCOPE = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: ['org_customer_demo'],
};

export const median = (values) => percentile(values, 0.5);
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const table = (rows) => console.log(`\n${columns(rows).join('\n')}\n`);
export const machine = (node = process.execPath) =>
  `Node ${execFileSync(node, ['--version']).toString().trim()}, ${cpus().length} x ${cpus()[0].model} (${process.arch})`;
export const deliveries = (count, fields, options) =>
  range(0, count).map(() => gatewayEvent(signed(event(fields), options)));

/** Fresh Node 24 processes that run a bundle against canned-aws.js. */
export async function lambdaBench() {
  const value = event({ version: 3 });
  const inbox = { ...indexedByTime(received({ value, text: JSON.stringify(value) }, 'delivery', 0)), revision: '1' };
  const head = {
    stream: inbox.stream,
    position: '#',
    version: 2,
    summary: JSON.stringify(value.data),
    revision: '1',
    lastCommit: { eventId: 'last', replays: 0 },
  };
  const rows = JSON.stringify({ inbox: marshall(inbox, { removeUndefinedValues: true }), head: marshall(head) });
  const aws = fork(join(__dirname, 'canned-aws.js'), [rows], { execPath: node24(), execArgv: [] });
  const endpoint = `http://127.0.0.1:${(await once(aws, 'message'))[0]}`;
  const file = join(scratch(), 'events.json');

  async function invoke(bundle, events, { warmUp = 0, status, encrypted = false, env } = {}) {
    writeFileSync(file, JSON.stringify(events));
    const settings = { ...SCOPE, encrypted, rotationWindow: 3_600_000, gapWindow: 300_000, retryFor: 300_000 };
    const { stderr, code } = await run(node24(), [join(__dirname, 'invoke.js'), bundle, file, String(warmUp)], {
      env: {
        AWS_ENDPOINT_URL: endpoint,
        GVHOOK_NAME: 'bench',
        GVHOOK_SETTINGS: JSON.stringify(settings),
        GVHOOK_NONCES_TABLE: 'nonces',
        GVHOOK_INBOX_TABLE: 'inbox',
        GVHOOK_SUBSCRIPTIONS_TABLE: 'subscriptions',
        GVHOOK_QUARANTINE_TABLE: 'quarantine',
        GVHOOK_QUEUE_URL: `${endpoint}/0/queue.fifo`,
        GVHOOK_SIGNING_SECRET_ARN: 'signing',
        GVHOOK_VERIFICATION_TOKEN_ARN: 'token',
        GVHOOK_ENCRYPT_KEY_ARN: 'key',
        ...env,
      },
    });
    if (code !== 0) throw new Error(`${bundle} failed: ${stderr}`);
    const result = JSON.parse(readFileSync(`${file}.result`, 'utf8'));
    if (status && String(result.statuses) !== String(status)) throw new Error(`${bundle} answered ${result.statuses}`);
    return result;
  }

  return {
    invoke,
    async callsInARow(bundle, events) {
      await invoke(bundle, events, { status: 204, env: { AWS_ACCESS_KEY_ID: 'slow' } });
      return Number(await (await fetch(endpoint)).text());
    },
    stop: () => aws.disconnect(),
  };
}

/** The median of each measure, taking them in turn so that a slow moment falls on all alike. */
export async function interleaved(rounds, measures) {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measures)) samples[name].push(await measure());
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}
