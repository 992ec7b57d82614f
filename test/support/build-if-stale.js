const { execSync } = require('node:child_process');
const { readdirSync, statSync } = require('node:fs');
const { join } = require('node:path');

const ROOT = join(__dirname, '../..');
const FOLDERS = ['bin', 'cli', 'core', 'inspector', 'lambda', 'lib', 'local', 'scripts'];
const FILES = ['package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.types.json'];
/** The last file that each of the build's two steps writes. */
const OUTPUTS = ['dist/THIRD-PARTY-NOTICES.txt', 'dist/types/lib/index.d.ts'];

/** 0 if it is missing. A folder changes when a file is added to it or removed. */
const changedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;

function isStale() {
  const builtAt = Math.min(...OUTPUTS.map(changedAt));
  const contents = FOLDERS.filter(changedAt).flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(folder, path)),
  );
  return [...FILES, ...FOLDERS, ...contents].some((path) => changedAt(path) > builtAt);
}

module.exports = () => {
  if (isStale()) execSync('npm run --silent build', { cwd: ROOT, stdio: ['ignore', 2, 2] });
};
