const { onBundles } = require('../support/jest-projects');

module.exports = { ...onBundles('python', ['test/python']), testTimeout: 300_000 };
