// The two kinds of jest project: one that reads the source, and one that runs what the build makes.
const { join } = require('node:path');

const SWC = ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }];

const project = (displayName, folders) => ({
  displayName,
  rootDir: join(__dirname, '../..'),
  testMatch: folders.map((folder) => `<rootDir>/${folder}/**/*.test.ts`),
  // Middy and p-map ship only ES modules, which jest cannot require.
  transform: { '\\.ts$': SWC, '/(@middy|p-map)/.*\\.js$': SWC },
  transformIgnorePatterns: ['/node_modules/(?!@middy/|p-map/)'],
  setupFiles: ['<rootDir>/test/support/offline.ts'],
  modulePathIgnorePatterns: ['<rootDir>/(cdk\\.out|\\.gvhook)/'],
});

/** Never reads dist. */
exports.onSource = (name, folders) => {
  const base = project(name, folders);
  return {
    ...base,
    // Looking up a global is slow in jest's sandbox.
    sandboxInjectedGlobals: ['Array', 'JSON', 'Math', 'Number', 'Object', 'Promise', 'String'],
    modulePathIgnorePatterns: [...base.modulePathIgnorePatterns, '<rootDir>/dist/'],
    moduleNameMapper: {
      '^goodvision-webhooks$': '<rootDir>/lib/index.ts',
      '^goodvision-webhooks/client$': '<rootDir>/client/index.ts',
      '^goodvision-webhooks/(runtime|testing)$': '<rootDir>/lambda/$1.ts',
      '^@middy/(core|util)$': '<rootDir>/node_modules/@middy/$1/index.js',
    },
  };
};

/** Builds first, if dist is older than the source. */
exports.onBundles = (name, folders) => ({
  ...project(name, folders),
  globalSetup: '<rootDir>/test/support/build-if-stale.js',
});
