import { type Command, Option } from 'commander';
import { command, group, lazily, operation } from '../../command';
import { withConfirmation, withFilter, withListing } from '../../options';

export function defineEvents(program: Command): void {
  const events = group(
    program,
    'events',
    'Look at the inbox and the quarantine, and run events again',
    'gvhook events list --local',
  );
  const load = () => import('./events');
  const change = (name: string, description: string, example: string): Command =>
    withConfirmation(withFilter(operation(events, `${name} [ids...]`, description, example)));
  withListing(
    withFilter(operation(events, 'list', 'List events, oldest first', '--state held,failed')),
    'only the newest (default: 50 at a terminal, and otherwise all)',
  ).action(lazily(load, 'list'));
  operation(
    events,
    'show <id>',
    'Show an event, its history and the reason for its state',
    'evt_demo_activated',
  ).action(lazily(load, 'show'));
  change('replay', 'Run events again, in version order', '--state failed').action(
    lazily(() => import('./act'), 'replay'),
  );
  change('release', 'Let held events run without the missing versions', 'evt_123').action(
    lazily(() => import('./act'), 'release'),
  );
  change('skip', 'Give up on failing or failed events, so that later versions run', 'evt_123').action(
    lazily(() => import('./act'), 'skip'),
  );
  change('readmit', 'Move quarantined events that now pass to the inbox', '--state quarantined').action(
    lazily(() => import('./act'), 'readmit'),
  );
  const pull = command(
    events,
    'pull [ids...]',
    'Copy events from a deployed stack into the running "gvhook dev", and run them',
    'gvhook events pull evt_123 --from relaydesk-production',
    'gvhook events pull --from relaydesk-sandbox --follow --test',
  )
    .requiredOption('--from <stack>', 'the deployed stack, which is only read')
    .option('--from-receiver <id>', "the construct's id, where that stack has several")
    .option('--profile <name>', 'the AWS profile')
    .option('--region <name>', 'the AWS region')
    .option('--local [dir]', 'the running "gvhook dev", by its data folder (default: .gvhook)')
    .option('--receiver <id>', "the construct's id, where the local stack has several")
    .addOption(new Option('--follow', 'keep pulling new events').conflicts(['state', 'until', 'dryRun']))
    .option('--test', "take the Console's test events too");
  withConfirmation(withFilter(pull)).action(lazily(() => import('./pull'), 'pull'));
}
