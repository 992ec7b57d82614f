import { type Command, Option } from 'commander';
import { duration } from '../../arguments';
import { lazily, operation } from '../../command';
import { withConfirmation } from '../../options';

export function definePause(program: Command): void {
  const load = () => import('./pause');
  withConfirmation(operation(program, 'pause', 'Stop the handlers. Deliveries are still acknowledged.', '--for 30m'))
    .addOption(new Option('--for <duration>', 'alarm if the pause lasts longer (default: 1h)').argParser(duration))
    .action(lazily(load, 'pause'));
  withConfirmation(operation(program, 'resume', 'End a pause, and run what has waited, in order')).action(
    lazily(load, 'resume'),
  );
}
