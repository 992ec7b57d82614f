const { default: Sequencer } = require('@jest/test-sequencer');

/** The files of half a minute or so, and more. On a first run jest goes by file size, and would leave some for last. */
const LONG = [
  'e2e/functions/crashes',
  'e2e/functions/secrets',
  'e2e/functions/rotation',
  'e2e/cli/drills',
  'e2e/construct/every-path',
  'e2e/cli/move',
  'simulation/simulation',
  'e2e/functions/forwarding-order',
  'e2e/alarms/drills',
  'e2e/upgrade',
  'e2e/cli/dev',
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
