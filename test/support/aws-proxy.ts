// Stands between the functions and the local engines, to record each call and to make some of them fail.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { agent } from './platform';

const SERVICES = {
  DynamoDB_20120810: 'dynamodb',
  AmazonSQS: 'sqs',
  secretsmanager: 'secretsmanager',
  AWSEvents: 'events',
};

function describeCall({ headers, url }, body) {
  const [, caller, signedFor] = /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)/.exec(headers.authorization);
  const [target, operation] = headers['x-amz-target']?.split('.') ?? [];
  if (target) return { caller, action: `${SERVICES[target]}:${operation}`, input: JSON.parse(body) };
  if (signedFor === 'lambda') {
    return { caller, action: 'lambda:InvokeFunction', input: { FunctionName: decodeURIComponent(url.split('/')[3]) } };
  }
  const input = Object.fromEntries(new URLSearchParams(body));
  return { caller, action: `${signedFor}:${input.Action}`, input };
}

export class AwsProxy {
  url;
  target;
  /** Finds the engines for a call that comes before `target` is set, as the first sweep's do. */
  locate = () => undefined;
  calls = [];
  /**
   * Gives 'down', 'slow', 'lost reply', a `{ status, body }` to answer with, a promise that the call waits for, or
   * nothing to let the call through.
   */
  fault = (_call) => undefined;
  onCall = (call) => this.calls.push(call);
  onReply = (_call, _body) => undefined;
  private server = createServer((incoming, outgoing) => this.relay(incoming, outgoing).catch(() => outgoing.destroy()));

  async start() {
    this.server.keepAliveTimeout = 120_000;
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** Applies `fault` while `work` runs. */
  async during(fault, work) {
    this.fault = fault;
    try {
      return await work();
    } finally {
      this.fault = () => undefined;
    }
  }

  private async relay(incoming, outgoing) {
    const body = await buffer(incoming);
    const call = describeCall(incoming, body.toString());
    const fault = this.fault(call);
    this.onCall(call, fault);
    if (fault === 'slow') return;
    if (fault?.then) await fault;
    const canned = fault === 'down' ? { status: 500, body: { __type: 'InternalServerError' } } : fault;
    if (canned?.status) {
      const text = typeof canned.body === 'string' ? canned.body : JSON.stringify(canned.body);
      return outgoing.writeHead(canned.status).end(text);
    }
    const options = { method: incoming.method, headers: incoming.headers, agent };
    const [reply] = await once(request((this.target ?? this.locate()) + incoming.url, options).end(body), 'response');
    const answer = await buffer(reply);
    this.onReply(call, answer);
    if (fault === 'lost reply') outgoing.destroy();
    else outgoing.writeHead(reply.statusCode, reply.headers).end(answer);
  }
}

export const from = (part, call) => new RegExp(part, 'i').test(call.caller);
export const onTable = (part, call) => new RegExp(part, 'i').test(call.input.TableName ?? '');
