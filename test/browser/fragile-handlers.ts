// The usual handlers, in a module that throws as it loads if the script has `failsToLoad`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export { handler } from './handlers';

if (JSON.parse(readFileSync(join(process.env.TEST_FOLDER, 'script.json'), 'utf8')).failsToLoad)
  throw new Error('The database address is missing');
