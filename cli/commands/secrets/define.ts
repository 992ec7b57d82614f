import { type Command, Option } from 'commander';
import { CREDENTIAL_NAMES } from '../../../core/protocol/credential-names';
import { duration } from '../../arguments';
import { EXAMPLE_STACK, group, lazily, operation } from '../../command';

export function defineSecrets(program: Command): void {
  const secrets = group(
    program,
    'secrets',
    'Store and rotate the credentials',
    `gvhook secrets set signing-secret ${EXAMPLE_STACK}`,
  );
  const load = () => import('./secrets');
  const window = (): Option =>
    new Option('--for <duration>', 'how long the change window stays open')
      .argParser(duration)
      .default(30 * 60_000, '30m');
  operation(secrets, 'begin', 'Open the change window, in which a mismatch is 503 and so is retried')
    .addOption(window())
    .action(lazily(load, 'begin'));
  operation(
    secrets,
    'set <name>',
    `Store ${CREDENTIAL_NAMES.join(', ')} from a hidden prompt or standard input`,
    'signing-secret',
  )
    .addOption(window())
    // Checked here because commander's own errors would repeat the argument, which may be the value.
    .allowExcessArguments()
    .allowUnknownOption()
    .hook('preAction', (self) => {
      const [name, value] = self.args;
      if (!CREDENTIAL_NAMES.some((each) => each === name))
        self.error(`error: the name must be one of ${CREDENTIAL_NAMES.join(', ')}.`);
      if (value !== undefined)
        self.error('error: unexpected argument. A value is never one: paste it at the prompt, or pipe it in.');
    })
    .action(lazily(load, 'set'));
  operation(secrets, 'retire', 'Drop the previous values and close the change window').action(lazily(load, 'retire'));
  operation(secrets, 'status', 'Say which secrets are set and proved, without reading them').action(
    lazily(load, 'status'),
  );
}
