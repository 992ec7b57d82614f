import { readBytes } from '../../../core/files';
import type { Json } from '../../../core/protocol/body';
import { checkEventShape } from '../../../core/protocol/check-event';
import type { Connection, TargetOptions } from '../../connection/connect';
import { credentialVariable, senderCredentials } from '../../sender/credentials';
import { parseRequest } from '../../sender/saved-request';
import { output } from '../../terminal/terminal';
import { diagnose, type StepResult } from './diagnose';

interface VerifyOptions extends TargetOptions {
  readonly encrypted?: boolean;
  readonly at?: number;
}

export async function verify(path: string, options: VerifyOptions): Promise<void> {
  const request = parseRequest(path, readBytes(path));
  const connection =
    options.stack || options.local ? await (await import('../../connection/connect')).connect(options) : undefined;
  const encrypted = options.encrypted ?? connection?.deployment.settings.encrypted ?? false;
  const credentials = await senderCredentials(encrypted, !options.stack, connection);
  const steps = await diagnose({
    request,
    credentials,
    encrypted,
    arrivedAt: options.at ?? Date.now(),
    checkEvent: (event) => (connection ? askReceiver(connection, event) : checkEventShape(event.value, new Map())),
  });

  // The last failure is the telling one: only the clock lets later steps run.
  const failure = steps.findLast(({ ok }) => !ok);
  const variable = credentialVariable('signing-secret');
  const notes = [
    ...(connection || process.env[variable]
      ? []
      : [`The demo credentials were used. To use yours, set ${variable} and its like.`]),
    ...Object.entries(credentials)
      .filter(([, value]) => value !== value.trim())
      .map(
        ([name]) =>
          `There is a space or line end in the ${name} that you gave. It was ignored, as the receiver ignores it.`,
      ),
    `Not checked: the nonce${connection ? '' : ', the scope and issued schemas (add --stack or --local)'}.`,
  ];
  output(options, { ok: true, ...failure, steps, notes }, () => [...steps.flatMap(describe), ...notes]);
  if (failure) process.exitCode = 1;
}

async function askReceiver(connection: Connection, event: Json): Promise<void> {
  const refusal = await (await import('../../connection/recheck')).rechecker(connection)(event.text);
  if (refusal) throw refusal;
}

function describe({ step, name, ok, status, code, problem, cause }: StepResult): string[] {
  if (ok) return [`ok    step ${step}, ${name}`];
  return [`FAIL  step ${step}, ${name}: ${status} ${code}, ${problem}`, ...(cause ? [`      ${cause}`] : [])];
}
