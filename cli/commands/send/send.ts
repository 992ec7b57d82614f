import { UserError } from '../../../core/errors';
import { isLoopback } from '../../../core/forwarding/settings';
import { AGENT_ACTION, isTestEventId } from '../../../core/protocol/events';
import type { JsonObject } from '../../../core/protocol/exact-json';
import { uniqueId } from '../../../core/protocol/example';
import { type Outgoing, signedRequest } from '../../../core/protocol/signer';
import type { Connection, TargetOptions } from '../../connection/connect';
import { senderCredentials } from '../../sender/credentials';
import { formatRequest } from '../../sender/saved-request';
import { challenge, challengeRequest, deliver, isSuccess, MAX_ATTEMPTS, type Reply } from '../../sender/sender';
import { withProgress } from '../../terminal/progress';
import { write } from '../../terminal/streams';
import { agree, type ConfirmOptions, count, output, outputList } from '../../terminal/terminal';
import { type ComposeOptions, compose } from './compose';

interface SendOptions extends TargetOptions, ComposeOptions, ConfirmOptions {
  readonly url?: string;
  readonly print?: boolean;
  readonly challenge?: boolean;
  readonly encrypted?: boolean;
  readonly plaintext?: boolean;
  readonly attempts?: number;
}

interface Sent extends Omit<Reply, 'text'> {
  readonly eventId: string;
  readonly version: unknown;
  readonly answer: string;
}

export async function send(file: string | undefined, options: SendOptions): Promise<void> {
  const named = options.stack || options.local;
  const connection: Connection | undefined =
    named || !(options.url || options.print)
      ? await (await import('../../connection/connect')).connect(options)
      : undefined;
  const url = options.url ?? connection?.deployment.url ?? 'https://receiver.example.com/webhooks/goodvision';
  if (options.challenge) {
    return options.print
      ? printRequests(options, url, [challengeRequest(uniqueId('challenge_'))])
      : sendChallenge(options, url);
  }

  const settings = connection?.deployment.settings;
  const events = compose(file, options, settings);
  const isRehearsal = !options.stack && (isLoopback(url) || Boolean(options.print));
  const encrypted = options.encrypted ?? (!options.plaintext && Boolean(settings?.encrypted));
  const credentials = await senderCredentials(encrypted, isRehearsal, connection);
  if (options.print)
    return printRequests(
      options,
      url,
      events.map((event) => signedRequest(event, credentials)),
    );

  const real = events.filter((event) => !isTestEventId(String(event.event_id)));
  if (options.dryRun || (real.length > 0 && !isRehearsal)) {
    const plan = `This will send ${count(events.length, 'request')} to ${url}. Its handlers take all but test events as real.`;
    if (!(await agree(options, [plan]))) return outputList(options, [], () => []);
  }
  const results = await withProgress('Sending', events.length, async (tick) => {
    const sent: Sent[] = [];
    for (const event of events) {
      const { text, ...reply } = await deliver(
        url,
        () => signedRequest(event, credentials),
        attemptsFor(event, options),
      );
      sent.push({ eventId: String(event.event_id), version: event.resource_version, ...reply, answer: text });
      tick();
      // The rest would only wait out the same retries.
      if (reply.status === 0) break;
    }
    return sent;
  });
  outputList(options, results, () => results.map(describe));
  const last = results.at(-1);
  if (last?.status === 0)
    throw new UserError(`No answer from ${url} (${last.answer}). Check the URL, and that it is serving.`);
  if (!results.every(isSuccess)) process.exitCode = 1;
}

/** GoodVision makes one attempt at a test event or a callback. */
function attemptsFor({ event_id, event_type }: JsonObject, { attempts }: SendOptions): number {
  if (event_type === AGENT_ACTION) return 1;
  return attempts ?? (isTestEventId(String(event_id)) ? 1 : MAX_ATTEMPTS);
}

function describe({ status, eventId, version, milliseconds, attempts, answer }: Sent): string {
  const facts = [
    version === undefined ? '' : `version ${version}`,
    `${milliseconds} ms`,
    attempts > 1 ? `${attempts} attempts` : '',
  ];
  return `${status || 'no answer'} ${eventId} (${facts.filter(Boolean).join(', ')}) ${answer.slice(0, 2000)}`.trimEnd();
}

async function sendChallenge(options: SendOptions, url: string): Promise<void> {
  const reply = await challenge(url);
  output(options, reply, () => [
    `${reply.status} The challenge ${reply.problem ?? 'was echoed'} (${reply.milliseconds} ms).`,
  ]);
  if (reply.problem) process.exitCode = 1;
}

function printRequests(options: SendOptions, url: string, requests: readonly Outgoing[]): void {
  if (options.json) {
    const printed = requests.map(({ headers, body }) => ({ url, headers, body: body.toString() }));
    outputList(options, printed, () => []);
    return;
  }
  // The bytes are signed, so they go out as they are. The sender has escaped what a terminal would act on.
  for (const request of requests) void write(process.stdout, formatRequest(url, request));
}
