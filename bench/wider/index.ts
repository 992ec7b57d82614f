// npm run bench:wider: each feature on a small input and on one ten times larger.
import { machine, table } from '../harness';
import { backup } from './backup';
import { commands } from './commands';
import { functions } from './functions';
import { inspector } from './inspector';
import { limits } from './limits';
import { listing } from './listing';
import { rows } from './measure';
import { reload } from './reload';
import { startUp } from './start-up';

async function main() {
  const parts = { backup, functions, startUp, reload, commands, limits, listing, inspector };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
  table(rows);
  console.log(`Functions on Node 24. The rest: ${machine()}`);
  process.exit();
}

main();
