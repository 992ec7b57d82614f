import type { Command } from 'commander';
import { lazily, operation } from '../../command';

export function defineClientConfig(program: Command): void {
  operation(program, 'client-config', 'Print the value of GOODVISION_CLIENT, for an app that asks who has paid').action(
    lazily(() => import('./client-config'), 'clientConfig'),
  );
}
