import { type Command, Option } from 'commander';
import { command, EXAMPLE_STACK, lazily, operation } from '../../command';
import { withConfirmation, withTarget } from '../../options';

export function defineBackup(program: Command): void {
  const exporting = command(
    program,
    'export',
    'Write all events, states and the quarantine as JSON Lines',
    `gvhook export --out backup.jsonl ${EXAMPLE_STACK}`,
    'gvhook export --out backup.jsonl --inbox-table NAME --subscriptions-table NAME --quarantine-table NAME',
  );
  withTarget(exporting, (options) => options.inboxTable !== undefined)
    .option('--out <file>', 'a file that only you can read (default: standard output)')
    .option('--inbox-table <name>', 'read tables by name: give all three')
    .option('--subscriptions-table <name>', 'with --inbox-table')
    .option('--quarantine-table <name>', 'with --inbox-table')
    .option('--application-id <id>', 'for tables that hold no subscription to tell it from')
    .addOption(new Option('--environment <name>', 'with --application-id').choices(['sandbox', 'production']))
    .action(lazily(() => import('./export'), 'exportTables'));
  withConfirmation(
    operation(program, 'restore <file>', 'Load an export. "-" is standard input.', 'backup.jsonl'),
  ).action(lazily(() => import('./restore'), 'restore'));
}
