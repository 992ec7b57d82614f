const { projects, ...options } = require('../jest.config');
const SLOW = require('./support/slow-files');

const e2e = projects.find(({ displayName }) => displayName === 'e2e');

module.exports = {
  ...options,
  ...e2e,
  testMatch: undefined,
  testRegex: SLOW,
  testPathIgnorePatterns: [],
  // These measure real waits, so they get more of the cores than the others.
  maxWorkers: 3,
};
