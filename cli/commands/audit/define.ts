import { type Command, Option } from 'commander';
import { command, lazily } from '../../command';
import { APP_HELP, contextOption } from '../../options';

export function defineAudit(program: Command): void {
  command(
    program,
    'audit [stack]',
    "List each role's access, and who can read or change the secrets and events",
    'gvhook audit --check --format markdown',
  )
    .option('--app <command>', APP_HELP)
    .addOption(contextOption())
    .option('--stack <name>', 'the same as [stack] (default: every stack with a receiver)')
    .addOption(new Option('--format <format>').choices(['table', 'markdown', 'json']).default('table'))
    .option('--check', 'fail on an avoidable wildcard or an unexpected reader or writer')
    .action(lazily(() => import('./audit'), 'audit'));
}
