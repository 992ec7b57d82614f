const { onBundles } = require('../support/jest-projects');

module.exports = { ...onBundles('browser', ['test/browser']), testTimeout: 300_000, maxWorkers: 2 };
