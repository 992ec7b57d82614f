// Runs the commands of the runbook and of planned work, taken from the pages themselves.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './processes';

const RUNBOOK = ['docs/operating.md', 'docs/maintenance.md', 'docs/client.md']
  .map((page) => readFileSync(join(ROOT, page), 'utf8'))
  .join('\n');

/** The words of the section's command that starts with `start`, with its capitalized ones filled in from `values`. */
export function runbookCommand(section, start, values = {}) {
  const text = RUNBOOK.split(/^#+ /m).find((part) => part.startsWith(`${section}\n`));
  const line = text.split('\n').find((each) => each.startsWith(`gvhook ${start}`));
  const words = line
    .replace(/ +#.*/, '')
    .replace(/ --stack (STACK|OLD|NEW)/, '')
    .split(' ')
    .slice(1);
  return words.map((word) => values[word] ?? word);
}

/** Runs that command. It gives the JSON result, with the exit `code`, and the `plan` that was shown. */
export async function fromRunbook(dev, section, start, values = {}, options = {}) {
  const asks = /replay|release|skip|readmit|import|erase|restore|pause|resume|resync|reconcile/.test(start);
  const { code, stdout, stderr } = await dev.cliAs(
    'Operator',
    [...runbookCommand(section, start, values), '--json', ...(asks ? ['--yes'] : [])],
    options,
  );
  return Object.assign(JSON.parse(stdout), { code, plan: stderr });
}
