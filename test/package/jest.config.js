const { onBundles } = require('../support/jest-projects');

module.exports = { ...onBundles('package', ['test/package']), testTimeout: 300_000, maxWorkers: 1 };
