import type { Command } from 'commander';
import { group, lazily, operation } from '../../command';
import { withConfirmation, withListing } from '../../options';

export function defineSubscriptions(program: Command): void {
  const subscriptions = group(
    program,
    'subscriptions',
    'Look at, import and repair subscriptions',
    'gvhook subscriptions list --local',
  );
  const load = () => import('./subscriptions');
  withListing(operation(subscriptions, 'list', 'List subscriptions and their versions'), 'only the first so many')
    .option('--organization <id>', "a customer's subscriptions")
    .option('--status <status>', 'with this stored status, such as active')
    .option('--waiting', 'with an event that is held, or is failing in the way')
    .action(lazily(load, 'list'));
  operation(subscriptions, 'show <id>', 'Show a subscription and its gaps', 'sub_demo_cancel').action(
    lazily(load, 'show'),
  );
  withConfirmation(
    operation(subscriptions, 'import <file>', 'Load subscriptions from CSV, JSON or JSON Lines', 'existing.csv'),
  )
    .option('--replace', 'set each state even to a lower version, to undo a wrong one')
    .action(lazily(() => import('./import'), 'importFile'));
  const forEach = (name: 'resync' | 'reconcile', description: string): Command =>
    withConfirmation(operation(subscriptions, `${name} [ids...]`, description, '--all'))
      .option('--organization <id>', "a customer's subscriptions")
      .option('--all', 'every subscription')
      .action(lazily(() => import('./request'), name));
  forEach('resync', 'Give onChange each stored state again, and run no reaction');
  forEach('reconcile', 'Ask reconcile about each, and apply the answers that are newer');
}
