import type { Command } from 'commander';
import { command, lazily } from '../../command';

export function defineTypes(program: Command): void {
  command(program, 'types', 'Write TypeScript types from the issued schemas', 'gvhook types schemas --out events.ts')
    .argument('[folder]', 'the schemas', 'schemas')
    .option('--out <file>', 'write them here (default: print them)')
    .action(lazily(() => import('./types'), 'types'));
}
