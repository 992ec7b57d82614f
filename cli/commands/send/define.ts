import { type Command, Option } from 'commander';
import { httpUrl, repeated, versions, wholeNumber } from '../../arguments';
import { command, lazily } from '../../command';
import { CREDENTIALS_HELP, withConfirmation, withTarget } from '../../options';

export function defineSend(program: Command): void {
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
    .addOption(
      new Option('--membership', 'send a membership event').conflicts([
        'type',
        'subscription',
        'challenge',
        'callback',
      ]),
    )
    .option('--subscription <id>', 'the subscription id')
    .option('--resource-version <number>', 'the version', wholeNumber(0))
    .option('--set <path=value>', 'set any field; may be repeated', repeated)
    .addOption(new Option('--encrypted', "encrypt the body (default: the receiver's mode)").conflicts('plaintext'))
    .option('--plaintext', 'do not encrypt the body')
    .addOption(new Option('--test', 'send it as a test event').conflicts(['challenge', 'callback', 'eventId']))
    .addOption(new Option('--challenge', 'test the connection').conflicts(['callback', 'sequence', 'dryRun']))
    .addOption(new Option('--callback', 'send the file as a synchronous callback').conflicts(['sequence', 'type']))
    .addOption(
      new Option(
        '--sequence <versions>',
        'one event for each version, such as 2-8: an activation, then synthetic changes',
      )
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
    .action(lazily(() => import('./send'), 'send'));
}
