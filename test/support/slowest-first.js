const { default: Sequencer } = require('@jest/test-sequencer');

/** These wait for time-outs and retries. On a first run jest goes by file size, and would leave them for last. */
const WAITS = /\/test\/e2e\/.*(crashes|secrets|upgrade)[^/]*$/;

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => WAITS.test(b.path) - WAITS.test(a.path));
  }
};
