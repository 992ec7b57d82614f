// A real `gvhook dev` on the app in fixtures/app.js, with every call of its functions going through an AwsProxy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { AwsProxy } from './aws-proxy';
import { post, signed } from './platform';
import { gvhook, gvhookIn, ROOT, run, scratch, stopFirst, until } from './processes';

const running = new Set();

/** Happens at the end of each file. An idle stack still sweeps every second, so a file with several calls it sooner. */
export const closeAll = () => Promise.all([...running].map((dev) => dev.close()));
stopFirst.push(closeAll);

export class Dev {
  url;
  urls = {};
  /** With its token, in the fragment. */
  inspectorUrl;
  logs = [];
  /** What dev says that user code threw. That is no part of any function's log. */
  thrown = [];
  stderr = '';
  /** Everything that a command printed. */
  printed = [];
  aws = new AwsProxy();
  folder = scratch();
  data = join(this.folder, 'data');
  /** The built checkout that runs, and whose fixtures/app.js is the app. */
  root = ROOT;
  private child;
  private closed;

  /**
   * `props` are those of fixtures/app.js. With the option `direct`, the functions bypass the proxy. With `validate`, CDK
   * checks the template against CloudFormation's rules, which takes several times as long as the rest of the start.
   */
  static async start(props = {}, options = {}) {
    const dev = await Dev.create();
    await dev.boot(props, options);
    return dev;
  }

  /** Not yet booted. */
  static async create() {
    const dev = new Dev();
    running.add(dev);
    await dev.aws.start();
    dev.misbehave({});
    return dev;
  }

  async boot(
    props = {},
    {
      args = [],
      app = `node ${join(this.root, 'test/fixtures/app.js')}`,
      cwd = this.root,
      direct = false,
      validate = false,
      node = process.execPath,
      env: variables = {},
    } = {},
  ) {
    const env = {
      ...process.env,
      CDK_VALIDATION: String(validate),
      TEST_PROPS: JSON.stringify(props),
      TEST_PROXY: direct ? '' : this.aws.url,
      TEST_FOLDER: this.folder,
      ...variables,
    };
    const command = [gvhookIn(this.root), 'dev', '--json', '--port', '0', '--data', this.data, '--app', app, ...args];
    this.url = undefined;
    this.inspectorUrl = undefined;
    this.aws.target = undefined;
    this.aws.locate = () => JSON.parse(readFileSync(join(this.data, 'dev.json'), 'utf8')).endpoint;
    this.child = spawn(node, command, { cwd, env });
    this.closed = once(this.child, 'close');
    this.child.stderr.on('data', (chunk) => {
      this.stderr += chunk;
    });
    createInterface({ input: this.child.stdout }).on('line', (line) => this.onLog(JSON.parse(line)));
    await until(() => {
      if (this.child.exitCode !== null) throw new Error(`gvhook dev failed: ${this.stderr}`);
      return this.url;
    });
  }

  onLog(entry) {
    (entry.message === 'thrown' ? this.thrown : this.logs).push(entry);
    if (!entry.url) return;
    this.aws.target = this.aws.locate();
    this.urls[entry.receiver] = entry.url;
    this.inspectorUrl ??= entry.inspectorUrl;
    this.url ??= entry.url;
  }

  get pid() {
    return this.child.pid;
  }

  async stop(signal = 'SIGTERM') {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.kill(signal);
    await once(this.child, 'exit');
  }

  async close() {
    running.delete(this);
    await this.stop();
    // Also for esbuild's process, which shares dev's standard error and may be in the middle of a write.
    await this.closed;
    this.aws.stop();
  }

  /** A deploy with other props, onto the same tables and secrets. */
  async redeploy(props) {
    await this.stop();
    await this.boot(props);
  }

  post(request) {
    return post(this.url, request);
  }

  async send(sample, options) {
    return (await this.post(signed(sample, options))).status;
  }

  /** Sends each in turn, and fails unless it is acknowledged. */
  async deliver(...samples) {
    for (const sample of samples) {
      const status = await this.send(sample);
      if (status !== 204) throw new Error(`${sample.event_id} was answered ${status}`);
    }
  }

  /** The processor's log line for that outcome, once there is one. */
  reached(outcome, { event_id }) {
    return until(() => this.logs.find((entry) => entry.eventId === event_id && entry.outcome === outcome));
  }

  async cli(args, options) {
    const result = await run(process.execPath, [gvhookIn(this.root), ...args, '--local', this.data], options);
    this.printed.push(result);
    return result;
  }

  /** The command as it runs on a deployed stack, signed as `caller`, with the proxy as its AWS. */
  async cliAs(caller, args, options = {}) {
    const env = { AWS_ENDPOINT_URL: this.aws.url, AWS_ACCESS_KEY_ID: caller, ...options.env };
    const result = await gvhook([...args, '--stack', 'test'], { ...options, env });
    this.printed.push(result);
    return result;
  }

  /** A client from dist, as a deployed app has it: signed as `caller`, with the proxy as its AWS. */
  async clientAs(caller) {
    const { config } = JSON.parse((await this.cliAs('Reader', ['client-config', '--json'])).stdout);
    const credentials = { accessKeyId: caller, secretAccessKey: 'test' };
    const dynamodb = new DynamoDBClient({ endpoint: this.aws.url, region: 'us-east-1', credentials });
    return require(join(this.root, 'dist/client.js')).createClient({ config, dynamodb });
  }

  async json(...args) {
    const { code, stdout, stderr } = await this.cli([...args, '--json']);
    if (code !== 0) throw new Error(`gvhook ${args.join(' ')} failed: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  /** Tells fixtures/handlers.ts what to do, by subscription id, event id or `*`. */
  misbehave(script) {
    // A handler may be reading it.
    writeFileSync(join(this.folder, 'script.new'), JSON.stringify(script));
    renameSync(join(this.folder, 'script.new'), join(this.folder, 'script.json'));
  }

  /** What fixtures/handlers.ts was called with, for one resource or all. */
  handled(id) {
    const lines = readFileSync(join(this.folder, 'calls.jsonl'), { encoding: 'utf8', flag: 'a+' }).split('\n');
    const calls = lines.slice(0, -1).map((line) => JSON.parse(line));
    return calls.filter((call) => id === undefined || call.id === id);
  }

  versionsChanged(id) {
    return this.handled(id).flatMap(({ handler, version }) => (handler === 'onChange' ? version : []));
  }

  template() {
    return JSON.parse(readFileSync(join(this.data, 'gvhook.out/test.template.json'), 'utf8'));
  }

  tableName(part) {
    const resources = Object.entries(this.template().Resources);
    return `test-${resources.find(([, { Metadata }]) => Metadata?.['goodvision-webhooks']?.part === part)[0]}`;
  }

  /** Every row of a table, straight from the engine. */
  async rows(part) {
    const TableName = this.tableName(part);
    const rows = [];
    let start;
    do {
      const page = await this.engine('DynamoDB_20120810.Scan', { TableName, ExclusiveStartKey: start });
      rows.push(...page.Items);
      start = page.LastEvaluatedKey;
    } while (start);
    return rows;
  }

  /** Brings an unfinished event's turn with the sweeper that much nearer, in place of a wait. */
  async hasten({ event_id }, milliseconds) {
    const { __type, message } = await this.engine('DynamoDB_20120810.UpdateItem', {
      TableName: this.tableName('inbox'),
      Key: { eventId: { S: event_id } },
      UpdateExpression: 'SET dueAt = dueAt - :by',
      ConditionExpression: 'attribute_exists(dueAt)',
      ExpressionAttributeValues: { ':by': { N: String(milliseconds) } },
    });
    if (__type) throw new Error(`${event_id} is not waiting for the sweeper: ${message}`);
  }

  /** Waits until the sweeper has completed the rows of an earlier release. */
  backfilled() {
    const isDone = ({ position, value }) => position.S === 'backfill' && value?.M.stage.S === 'done';
    return until(async () => (await this.rows('subscriptions')).some(isDone));
  }

  async engine(target, input) {
    const headers = {
      'x-amz-target': target,
      'content-type': 'application/x-amz-json-1.0',
      'x-amz-date': '20270101T000000Z',
      authorization:
        'AWS4-HMAC-SHA256 Credential=test/20270101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0',
    };
    return JSON.parse((await post(this.aws.target, { headers, body: JSON.stringify(input) })).text);
  }
}
