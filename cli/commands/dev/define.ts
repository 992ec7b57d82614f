import type { Command } from 'commander';
import { DEFAULT_DATA_FOLDER } from '../../../local/data-folder';
import { pairs, wholeNumber } from '../../arguments';
import { command, lazily } from '../../command';
import { APP_HELP, contextOption } from '../../options';

export function defineDev(program: Command): void {
  command(program, 'dev [stack]', 'Run a stack on this machine, with no AWS account', 'gvhook dev --env-file .env')
    .option('--app <command>', APP_HELP)
    .addOption(contextOption())
    .option('--value <name=value>', 'a value that only a deploy knows; dev names those that it lacks', pairs)
    .option('--values <file>', 'such values, as a JSON object')
    .option('--allow-host <name>', 'take requests for this host too, as from a TCP tunnel or a container')
    .option('--port <number>', 'the port, or 0 for a free one', wholeNumber(0, 65_535), 8787)
    .option('--data <dir>', 'where the tables and secrets are kept', DEFAULT_DATA_FOLDER)
    .option('--env-file <file>', 'environment variables for your handlers')
    .option('--forward-to <url>', 'POST each event to this backend, in place of the URL in forwardTo')
    .option('--reconcile-url <url>', 'ask this backend about gaps, in place of forwardTo.reconcileUrl')
    .option(
      '--inspect [port]',
      'let a debugger attach to your handlers (default port: 9229)',
      wholeNumber(1024, 65_500),
    )
    .option('--demo', 'deliver the example event once it is up')
    .action(lazily(() => import('./dev'), 'dev'));
}
