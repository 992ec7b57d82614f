import type { Command } from 'commander';
import { EXAMPLE_STACK, group, lazily, operation } from '../../command';
import { withConfirmation } from '../../options';

export function defineForwarding(program: Command): void {
  const forwarding = group(
    program,
    'forwarding',
    'Print and rotate the key that signs what your backend gets',
    `gvhook forwarding secret ${EXAMPLE_STACK}`,
  );
  const load = () => import('./forwarding');
  operation(forwarding, 'secret', 'Print the key, as a Standard Webhooks library takes it').action(
    lazily(load, 'secret'),
  );
  withConfirmation(operation(forwarding, 'rotate', 'Replace the key. What the backend refuses is retried.')).action(
    lazily(load, 'rotate'),
  );
}
