module.exports = {
  roots: ['test', 'examples'],
  testMatch: ['**/*.test.ts'],
  // These need the npm registry. `npm run test:package` runs them.
  testPathIgnorePatterns: ['/test/package/'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  setupFiles: ['./test/support/offline.ts'],
  testTimeout: 120_000,
  // Most of a test's time goes to waiting for the processes that it starts.
  maxWorkers: 3,
  workerIdleMemoryLimit: '1GB',
};
