import { type Command, Option } from 'commander';
import { DEFAULT_DATA_FOLDER } from '../../local/data-folder';
import { httpUrl, repeated, time, versions, wholeNumber } from '../arguments';
import { command, lazily, withConfirmation, withTarget } from './options';

const APP_HELP = 'the command that runs your CDK app, or its cdk.out folder (default: "app" in cdk.json)';

const CREDENTIALS_HELP = `
Credentials come from GOODVISION_SIGNING_SECRET, GOODVISION_VERIFICATION_TOKEN and GOODVISION_ENCRYPT_KEY.
Without those, a local run uses its own or the demo values, and a real receiver's are asked for at a hidden prompt.`;

export function defineDevelopCommands(program: Command): void {
  command(program, 'dev [stack]', 'Run a stack on this machine, with no AWS account', 'gvhook dev --env-file .env')
    .option('--app <command>', APP_HELP)
    .option('--port <number>', 'the port, or 0 for a free one', wholeNumber(0, 65_535), 8787)
    .option('--data <dir>', 'where the tables and secrets are kept', DEFAULT_DATA_FOLDER)
    .option('--env-file <file>', 'environment variables for your handlers')
    .option('--demo', 'deliver the example event once it is up')
    .action(lazily(() => import('../commands/dev/dev'), 'dev'));

  const send = command(
    program,
    'send [file]',
    "Play GoodVision: sign and send the example event, or a file's",
    'gvhook send --resource-version 3 --set data.status=cancelled',
    'gvhook send --sequence 2-8 --skip 5 --duplicates 1 --shuffle',
    'gvhook send --test --stack relaydesk-sandbox',
  );
  withConfirmation(withTarget(send))
    .option('--url <url>', 'send here', httpUrl)
    .option('--print', 'print the HTTP request and send nothing')
    .option('--event-id <id>', "the event id (default: a new one, or the file's)")
    .option('--type <type>', 'the event type')
    .option('--subscription <id>', 'the subscription id')
    .option('--resource-version <number>', 'the version', wholeNumber(0))
    .option('--set <path=value>', 'set any field; may be repeated', repeated)
    .addOption(new Option('--encrypted', "encrypt the body (default: the receiver's mode)").conflicts('plaintext'))
    .option('--plaintext', 'do not encrypt the body')
    .addOption(new Option('--test', 'send it as a test event').conflicts(['challenge', 'callback', 'eventId']))
    .addOption(new Option('--challenge', 'test the connection').conflicts(['callback', 'sequence', 'dryRun']))
    .addOption(new Option('--callback', 'send the file as a synchronous callback').conflicts(['sequence', 'type']))
    .addOption(
      new Option('--sequence <versions>', 'one event for each version, such as 2-8')
        .argParser(versions)
        .conflicts('resourceVersion'),
    )
    .option('--skip <versions>', 'leave these out of the sequence', versions)
    .option('--duplicates <number>', 'send each event this many more times', wholeNumber(0, 100))
    .option('--shuffle', 'send all but the first in random order')
    .option('--seed <text>', 'shuffle the same way again')
    .option(
      '--attempts <number>',
      'attempts at an event that gets 5xx, 429 or no answer (default: 8)',
      wholeNumber(1, 12),
    )
    .addHelpText('after', CREDENTIALS_HELP)
    .action(lazily(() => import('../commands/send/send'), 'send'));

  withTarget(
    command(
      program,
      'verify <file>',
      'Say which step refuses a saved HTTP request, and why',
      'gvhook verify request.http',
    ),
  )
    .option('--encrypted', 'the receiver expects encrypted bodies')
    .option('--at <time>', 'when the request arrived (default: now)', time)
    .addHelpText('after', CREDENTIALS_HELP)
    .action(lazily(() => import('../commands/verify/verify'), 'verify'));

  command(program, 'types', 'Write TypeScript types from the issued schemas', 'gvhook types schemas --out events.ts')
    .argument('[folder]', 'the schemas', 'schemas')
    .option('--out <file>', 'write them here (default: print them)')
    .action(lazily(() => import('../commands/types/types'), 'types'));

  command(
    program,
    'audit [stack]',
    "List each role's access, and who can read the secrets and events",
    'gvhook audit --check --format markdown',
  )
    .option('--app <command>', APP_HELP)
    .option('--stack <name>', 'the same as [stack] (default: every stack with a receiver)')
    .addOption(new Option('--format <format>').choices(['table', 'markdown', 'json']).default('table'))
    .option('--check', 'fail on an avoidable wildcard or an unexpected reader')
    .action(lazily(() => import('../commands/audit/audit'), 'audit'));
}
