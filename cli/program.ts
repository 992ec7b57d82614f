import { Command } from 'commander';
import { version } from '../package.json';
import { defineAudit } from './commands/audit/define';
import { defineDev } from './commands/dev/define';
import { defineDoctor } from './commands/doctor/define';
import { defineErase } from './commands/erase/define';
import { defineEvents } from './commands/events/define';
import { defineSecrets } from './commands/secrets/define';
import { defineSend } from './commands/send/define';
import { defineSubscriptions } from './commands/subscriptions/define';
import { defineTypes } from './commands/types/define';
import { defineVerify } from './commands/verify/define';
import { explain } from './terminal/explain';
import { warn } from './terminal/terminal';

/** In the order that `--help` lists them. */
const COMMANDS = [
  defineDev,
  defineSend,
  defineVerify,
  defineTypes,
  defineAudit,
  defineDoctor,
  defineSecrets,
  defineEvents,
  defineSubscriptions,
  defineErase,
];

export async function run(argv: readonly string[]): Promise<void> {
  // The SDK is pinned and bundled, so its notice about later releases is nothing that a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // The reader has seen enough, as in `gvhook events list | head`.
  process.stdout.on('error', () => process.exit());

  const program = new Command('gvhook')
    .description('Run, try and operate a GoodVision webhook receiver.')
    .version(version)
    .enablePositionalOptions()
    .addHelpText('after', '\nExample:\n  gvhook dev, and in another terminal: gvhook send && gvhook events list');
  for (const define of COMMANDS) define(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    warn(`gvhook: ${explain(error)}`);
    // `dev` may have servers open. The empty write waits for what was printed.
    process.stdout.write('', () => process.exit(1));
  }
}
