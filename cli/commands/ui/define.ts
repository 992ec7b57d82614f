import type { Command } from 'commander';
import { wholeNumber } from '../../arguments';
import { lazily, operation } from '../../command';

export function defineUi(program: Command): void {
  operation(program, 'ui', 'Serve the inspector: every event and customer, in a browser')
    .option('--port <number>', 'the port (default: a free one)', wholeNumber(0, 65_535))
    .option('--read-only', 'offer no actions')
    .action(lazily(() => import('./ui'), 'ui'));
}
