const { onBundles, onSource } = require('./test/support/jest-projects');

const testPathIgnorePatterns = require('./test/support/slow-files');

const e2e = onBundles('e2e', ['test/e2e']);

module.exports = {
  // test/package needs the npm registry, so it has a config of its own: `npm run test:package`.
  projects: [
    onSource('unit', ['test/unit', 'examples']),
    onSource('simulation', ['test/simulation']),
    { ...e2e, setupFiles: [...e2e.setupFiles, '<rootDir>/test/support/no-extra-certificates.ts'] },
  ].map((project) => ({ ...project, testPathIgnorePatterns })),
  testTimeout: 300_000,
  testSequencer: require.resolve('./test/support/slowest-first.js'),
  // An e2e file runs a stack of up to a dozen processes, but often waits: four keep two cores busy.
  maxWorkers: 4,
  // Jest leaves an async hook behind for each file, which slows every later promise. A low limit renews the workers.
  workerIdleMemoryLimit: '120MB',
};
