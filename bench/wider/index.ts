// npm run bench:wider: each feature on a small input and on one ten times larger.
import { machine, table } from '../harness';
import { commands } from './commands';
import { functions } from './functions';
import { limits } from './limits';
import { rows } from './measure';
import { reads } from './reads';
import { reload } from './reload';
import { secondDay } from './second-day';
import { startUp } from './start-up';

async function main() {
  const parts = { functions, startUp, reload, commands, secondDay, limits, reads };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
  table(rows);
  console.log(`Functions on Node 24. The rest: ${machine()}`);
  process.exit();
}

main();
