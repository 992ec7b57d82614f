import type { Command } from 'commander';
import { wholeNumber } from '../../arguments';
import { group, lazily, operation } from '../../command';

export function defineCustomers(program: Command): void {
  const customers = group(
    program,
    'customers',
    'Look at one customer',
    'gvhook customers show org_customer_demo --local',
  );
  operation(customers, 'show <organization>', 'Say why a customer has access or is locked out', 'org_customer_demo')
    .option('--limit <number>', 'the events to show in each list', wholeNumber(1, 1000), 8)
    .action(lazily(() => import('./customers'), 'show'));
}
