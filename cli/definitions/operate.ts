import { type Command, Option } from 'commander';
import { CREDENTIAL_NAMES } from '../../core/protocol/credential-names';
import { duration } from '../arguments';
import { command, group, lazily, withConfirmation, withFilter, withTarget } from './options';

const STACK = '--stack relaydesk-production';

/** A command on one receiver, with an example that runs it on a deployed stack. */
function operation(parent: Command, usage: string, description: string, exampleArguments = ''): Command {
  const words = ['gvhook', parent.parent && parent.name(), usage.split(' ')[0], exampleArguments, STACK];
  return withTarget(command(parent, usage, description, words.filter(Boolean).join(' ')));
}

export function defineOperateCommands(program: Command): void {
  operation(program, 'doctor', 'Check that a stack is ready for deliveries').action(
    lazily(() => import('../commands/doctor/doctor'), 'doctor'),
  );
  defineSecrets(
    group(program, 'secrets', 'Store and rotate the credentials', `gvhook secrets set signing-secret ${STACK}`),
  );
  defineEvents(
    group(
      program,
      'events',
      'Look at the inbox and the quarantine, and run events again',
      'gvhook events list --local',
    ),
  );
  defineSubscriptions(
    group(program, 'subscriptions', 'Look at and import subscriptions', 'gvhook subscriptions list --local'),
  );
  withConfirmation(operation(program, 'erase', "Remove one customer's data", '--organization org_customer_demo'))
    .requiredOption('--organization <id>', 'the customer')
    .action(lazily(() => import('../commands/erase/erase'), 'erase'));
}

function defineSecrets(secrets: Command): void {
  const load = () => import('../commands/secrets/secrets');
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
  operation(secrets, 'status', 'Say which secrets are set, without reading them').action(lazily(load, 'status'));
}

function defineEvents(events: Command): void {
  const load = () => import('../commands/events/events');
  const change = (name: string, description: string, example: string): Command =>
    withConfirmation(withFilter(operation(events, `${name} [ids...]`, description, example)));
  withFilter(operation(events, 'list', 'List events, oldest first', '--state held,failed')).action(
    lazily(load, 'list'),
  );
  operation(
    events,
    'show <id>',
    'Show an event, its history and the reason for its state',
    'evt_demo_activated',
  ).action(lazily(load, 'show'));
  change('replay', 'Run events again, in version order', '--state failed').action(
    lazily(() => import('../commands/events/rerun'), 'replay'),
  );
  change('release', 'Let held events run without the missing versions', 'evt_123').action(
    lazily(() => import('../commands/events/rerun'), 'release'),
  );
  change('readmit', 'Move quarantined events that now pass to the inbox', '--state quarantined').action(
    lazily(() => import('../commands/events/readmit'), 'readmit'),
  );
}

function defineSubscriptions(subscriptions: Command): void {
  const load = () => import('../commands/subscriptions/subscriptions');
  operation(subscriptions, 'list', 'List subscriptions and their versions').action(lazily(load, 'list'));
  operation(subscriptions, 'show <id>', 'Show a subscription and its gaps', 'sub_demo_cancel').action(
    lazily(load, 'show'),
  );
  withConfirmation(
    operation(subscriptions, 'import <file>', 'Load subscriptions from JSON or JSON Lines', 'existing.jsonl'),
  ).action(lazily(() => import('../commands/subscriptions/import'), 'importFile'));
}
