// Options and help text that several commands share.
import { type Command, Option, type OptionValues } from 'commander';
import { EVENT_STATES } from '../core/queries/event-filter';
import { endTime, pairs, someOf, time, wholeNumber } from './arguments';

export const APP_HELP = 'the command that runs your CDK app, or its cdk.out folder (default: "app" in cdk.json)';

export function contextOption(): Option {
  return new Option('-c, --context <key=value>', 'context for the app, as with cdk; may be repeated').argParser(pairs);
}

export const CREDENTIALS_HELP = `
Credentials come from GOODVISION_SIGNING_SECRET, GOODVISION_VERIFICATION_TOKEN and GOODVISION_ENCRYPT_KEY.
Without those, a local run uses its own or the demo values, and a real receiver's are asked for at a hidden prompt.`;

/** `needsNoStack` says whether the other options name something in AWS. */
export function withTarget(target: Command, needsNoStack?: (options: OptionValues) => boolean): Command {
  return target
    .addOption(new Option('--stack <name>', 'a deployed stack').conflicts('local'))
    .addOption(new Option('--profile <name>', 'the AWS profile, with --stack').conflicts('local'))
    .addOption(new Option('--region <name>', 'the AWS region, with --stack').conflicts('local'))
    .option('--receiver <id>', "the construct's id, where a stack has several")
    .option('--local [dir]', 'a running "gvhook dev", by its data folder (default: .gvhook)')
    .hook('preAction', (self) => {
      const { stack, profile, region } = self.opts();
      if (stack === '') self.error('error: --stack is empty. Give the name of a deployed stack.');
      if (!stack && (profile || region) && !needsNoStack?.(self.opts()))
        self.error('error: --profile and --region go with --stack NAME.');
    });
}

export function withConfirmation(target: Command): Command {
  return target.option('-y, --yes', 'do not ask first').option('--dry-run', 'say what would happen, and stop');
}

export function withFilter(target: Command): Command {
  return target
    .option('--state <states>', EVENT_STATES.join(', '), someOf(EVENT_STATES))
    .option('--type <type>', 'an event type')
    .option('--since <time>', 'received since, such as 6h or 2026-10-06T09:00Z', time)
    .option('--until <time>', 'received until; a date alone includes that UTC day', endTime)
    .option('--subscription <id>', 'a subscription, or another resource')
    .option('--organization <id>', 'a customer')
    .option('--delivery-id <id>', "from the Console's delivery log")
    .option('--correlation-id <id>', "from the Console's delivery log")
    .hook('preAction', (self) => {
      const { since, until } = self.opts();
      if (since > until) self.error('error: --since is later than --until, so nothing can match.');
    });
}

export function withListing(target: Command, limitHelp: string): Command {
  return target
    .option('--limit <number>', limitHelp, wholeNumber(1))
    .addOption(new Option('--format <format>', 'csv is for a spreadsheet').choices(['table', 'csv']).conflicts('json'));
}
