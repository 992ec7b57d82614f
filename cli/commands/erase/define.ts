import type { Command } from 'commander';
import { lazily, operation } from '../../command';
import { withConfirmation } from '../../options';

export function defineErase(program: Command): void {
  withConfirmation(operation(program, 'erase', "Remove one customer's data", '--organization org_customer_demo'))
    .requiredOption('--organization <id>', 'the customer')
    .action(lazily(() => import('./erase'), 'erase'));
}
