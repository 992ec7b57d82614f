import type { Command } from 'commander';
import { time } from '../../arguments';
import { command, lazily } from '../../command';
import { CREDENTIALS_HELP, withTarget } from '../../options';

export function defineVerify(program: Command): void {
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
    .action(lazily(() => import('./verify'), 'verify'));
}
