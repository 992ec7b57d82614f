import { Command } from 'commander';
import { version } from '../package.json';
import { defineAudit } from './commands/audit/define';
import { defineBackup } from './commands/backup/define';
import { defineClientConfig } from './commands/client-config/define';
import { defineCustomers } from './commands/customers/define';
import { defineDev } from './commands/dev/define';
import { defineDoctor } from './commands/doctor/define';
import { defineErase } from './commands/erase/define';
import { defineEvents } from './commands/events/define';
import { defineForwarding } from './commands/forwarding/define';
import { definePause } from './commands/pause/define';
import { defineSecrets } from './commands/secrets/define';
import { defineSend } from './commands/send/define';
import { defineSubscriptions } from './commands/subscriptions/define';
import { defineTypes } from './commands/types/define';
import { defineUi } from './commands/ui/define';
import { defineVerify } from './commands/verify/define';
import { explain } from './terminal/explain';
import { guardOutput } from './terminal/streams';
import { warn } from './terminal/terminal';

/** In the order that `--help` lists them. */
const COMMANDS = [
  defineDev,
  defineSend,
  defineVerify,
  defineTypes,
  defineClientConfig,
  defineAudit,
  defineDoctor,
  defineUi,
  defineSecrets,
  defineForwarding,
  defineEvents,
  defineSubscriptions,
  defineCustomers,
  definePause,
  defineErase,
  defineBackup,
];

/** Any command that is not named here is taken to change something. */
const READ_ONLY = ['list', 'show', 'status', 'secret', 'doctor', 'verify', 'audit', 'client-config'];

function changesNothing(command: Command): boolean {
  const { dryRun, print, out } = command.opts();
  if (command.name() === 'types') return !out;
  return READ_ONLY.includes(command.name()) || Boolean(dryRun || print);
}

export async function run(argv: readonly string[]): Promise<void> {
  // The SDK is pinned and bundled, so its notice about later releases is nothing that a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // Undefined for `--help` and `--version`.
  let running: Command | undefined;
  guardOutput({
    mayClosePipe: () => !running || changesNothing(running),
    runsUntilStopped: () => ['dev', 'ui'].includes(running?.name() ?? ''),
  });

  const program = new Command('gvhook')
    .description('Run, try and operate a GoodVision webhook receiver.')
    .version(version)
    .enablePositionalOptions()
    .hook('preAction', (_, command) => {
      running = command;
    })
    .addHelpText('after', '\nExample:\n  gvhook dev, and in another terminal: gvhook send && gvhook events list');
  for (const define of COMMANDS) define(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    warn(`gvhook: ${explain(error)}`);
    // `dev` may have servers open. The empty write waits for what was printed.
    if (process.stdout.writableLength === 0) process.exit(1);
    process.stdout.write('', () => process.exit(1));
  }
}
