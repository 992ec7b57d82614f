const { default: Sequencer } = require('@jest/test-sequencer');

/** The files of half a minute or so, and more. On a first run jest goes by file size, and would leave some for last. */
const LONG = [
  'e2e/construct/every-path',
  'e2e/cli/dev',
  'e2e/inspector/server',
  'e2e/cli/doctor',
  'e2e/cli/find',
  'e2e/functions/crashes',
  'e2e/cli/drills',
  'simulation/mutations',
];

/** Then come the other e2e files, and last the short ones, which fill the gaps. */
function rank({ path }) {
  if (LONG.some((name) => path.endsWith(`/test/${name}.test.ts`))) return 0;
  return path.includes('/test/e2e/') ? 1 : 2;
}

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
};
