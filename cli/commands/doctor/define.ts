import type { Command } from 'commander';
import { lazily, operation } from '../../command';

export function defineDoctor(program: Command): void {
  operation(program, 'doctor', 'Check that a stack is ready for deliveries')
    .option('--show-errors', "print handlers' errors in full off a terminal too; they may hold customers' data")
    .action(lazily(() => import('./doctor'), 'doctor'));
}
