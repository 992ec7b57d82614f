module.exports = {
  roots: ['test', 'examples'],
  testMatch: ['**/*.test.ts'],
  // These need the npm registry. `npm run test:package` runs them.
  testPathIgnorePatterns: ['/test/package/'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  setupFiles: ['./test/support/offline.ts'],
  testTimeout: 300_000,
  // Each test file runs a stack of up to a dozen processes.
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
};
