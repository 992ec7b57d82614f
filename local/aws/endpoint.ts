import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { buildApp } from 'fauxqs';
import type { Deployment } from '../../core/settings';
import { type DataFolder, LOCAL_REGION } from '../data-folder';
import { SINK_PATH } from '../forwarding';
import type { LocalFunction } from '../functions/local-function';
import type { GivenValues } from '../given-values';
import { listenOnLoopback, sendJson } from '../listen';
import { foreignHost, isFromWebPage } from '../web-pages';
import { LocalSecrets, type SecretsInput } from './secrets-manager';
import { type Answer, givenParameter, givenSecret, NO_SUCH_SERVICE, refuseDynamoAction } from './stand-ins';
import { startTables } from './table-engine';
import { answerQuery } from './xml-services';

/** What the endpoint needs to know about the running stack. */
export interface Deployed {
  readonly stackName: string;
  readonly functions: ReadonlyMap<string, LocalFunction>;
  readonly deployments: readonly Deployment[];
  readonly values: GivenValues;
  onMessageSent(): void;
  log(part: string, line: string): void;
}

export interface AwsEndpoint {
  readonly url: string;
  readonly secrets: LocalSecrets;
  /** Finishes the tables' writes. */
  close(): Promise<void>;
}

/** One loopback port for every service: DynamoDB on dynalite, SQS on fauxqs, and a few lines for each of the rest. */
export async function startAwsEndpoint(folder: DataFolder, stack: Deployed): Promise<AwsEndpoint> {
  const dynamodb = startTables(folder.tables);
  const sqs = await buildApp({ logger: false, defaultRegion: LOCAL_REGION });
  await sqs.ready();
  const secrets = new LocalSecrets(folder.secrets);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    // The engines allow any origin, so a web page could otherwise read the tables and secrets.
    if (isFromWebPage(request.headers) || foreignHost(request.headers) !== undefined)
      return fail(response, 403, 'AccessDeniedException', 'Not for browsers.');
    if (request.url === SINK_PATH) return printForward(stack, request, response);
    const [service = '', action = ''] = String(request.headers['x-amz-target'] ?? '').split('.');
    const invoked = /^\/2015-03-31\/functions\/(.+)\/invocations/.exec(String(request.url))?.[1];
    const send = (answer: Answer): void => {
      if ('reply' in answer) {
        sendJson(response, 200, answer.reply);
        return;
      }
      // The handler may catch the error, or its SDK may hide the message.
      stack.log('aws', answer.message);
      fail(response, 400, answer.error, answer.message);
    };
    if (service.startsWith('DynamoDB')) {
      const refusal = refuseDynamoAction(service, action);
      return refusal ? send(refusal) : dynamodb.answer(request, response);
    }
    if (service === 'AmazonSQS') {
      if (action.startsWith('SendMessage')) response.once('finish', () => stack.onMessageSent());
      return sqs.routing(request, response);
    }
    if (service === 'secretsmanager') {
      const input = (await json(request)) as SecretsInput;
      const { SecretId = '' } = input;
      if (action === 'GetSecretValue' && !secrets.has(SecretId)) return send(givenSecret(stack.values, SecretId));
      const reply = secrets.call(action, input);
      return reply
        ? sendJson(response, 200, reply)
        : fail(response, 400, 'ResourceNotFoundException', 'No such secret or version.');
    }
    // The stand-in is whichever bus the stack names: an imported one cannot be looked up from here.
    if (action === 'DescribeEventBus') return sendJson(response, 200, await json(request));
    if (action === 'PutEvents') return putEvents(stack, request, response);
    if (invoked) return invoke(stack.functions.get(decodeURIComponent(invoked)), request, response);
    if (service === 'AmazonSSM' && action === 'GetParameter')
      return send(givenParameter(stack.values, ((await json(request)) as { Name: string }).Name));
    if (service) return send({ error: 'NotImplemented', message: `${service}.${action}: ${NO_SUCH_SERVICE}` });
    return answerQuery(stack, new URLSearchParams(await text(request)), response);
  }

  const server = createServer((request, response) => route(request, response).catch(() => response.destroy()));
  const url = await listenOnLoopback(server, 0);
  return {
    url,
    secrets,
    async close() {
      server.close();
      server.closeAllConnections();
      await dynamodb.close();
    },
  };
}

function fail(response: ServerResponse, status: number, type: string, message: string): void {
  sendJson(response, status, { __type: type, message }, { 'x-amzn-errortype': type });
}

async function putEvents(stack: Deployed, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { Entries } = (await json(request)) as { Entries: { DetailType: string }[] };
  for (const { DetailType } of Entries) stack.log('event bus', `took ${DetailType}`);
  sendJson(response, 200, { FailedEntryCount: 0, Entries: Entries.map(() => ({})) });
}

async function printForward(stack: Deployed, request: IncomingMessage, response: ServerResponse): Promise<void> {
  stack.log('forward', `would send ${request.headers['webhook-id']} ${await text(request)}`);
  response.writeHead(204).end();
}

async function invoke(
  target: LocalFunction | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (!target) return fail(response, 404, 'ResourceNotFoundException', 'gvhook dev runs no such function.');
  const outcome = await target.invoke(await json(request));
  if ('result' in outcome) sendJson(response, 200, outcome.result);
  else
    sendJson(
      response,
      200,
      { errorType: outcome.errorType, errorMessage: outcome.error },
      { 'x-amz-function-error': 'Unhandled' },
    );
}
