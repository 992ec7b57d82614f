const { onBundles } = require('../support/jest-projects');

module.exports = { ...onBundles('postgres', ['test/postgres']), testTimeout: 300_000 };
