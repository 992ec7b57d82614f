import type { Command } from 'commander';
import { lazily, operation } from '../../command';

export function defineDoctor(program: Command): void {
  operation(program, 'doctor', 'Check that a stack is ready for deliveries').action(
    lazily(() => import('./doctor'), 'doctor'),
  );
}
