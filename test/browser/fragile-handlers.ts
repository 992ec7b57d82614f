// The usual handlers, in a module that throws as it loads if the script has `failsToLoad`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export { handler } from './handlers';

const failsToLoad = () => JSON.parse(readFileSync(join(process.env.TEST_FOLDER, 'script.json'), 'utf8')).failsToLoad;

if (failsToLoad()) throw new Error('The database address is missing');
// As after a deploy, no instance lives on that loaded the module earlier.
setInterval(() => failsToLoad() && process.exit(1), 100).unref();
