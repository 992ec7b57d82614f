import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const REFUSED = [
  ['core/store', '../../lambda/receiver/keyring'],
  ['core/store', '../../lib'],
  ['core/store', '../../bin/app'],
  ['core/store', '../../cli/terminal/terminal'],
  ['core/store', '../../local/gateway'],
  ['core/store', '../../inspector/server'],
  ['core/store', 'aws-cdk-lib/aws-sqs'],
  ['core/store', '@clack/prompts'],
  ['core/protocol', '../errors'],
  ['core/protocol', '../../cli/program'],
  ['core/protocol', '@aws-sdk/client-sqs'],
  ['core/protocol', 'aws-cdk-lib'],
  ['lambda', '../lib/props'],
  ['lambda', 'aws-cdk-lib'],
  ['lib', '../lambda/runtime'],
  ['local', '../lib/props'],
  ['local', '../cli/program'],
  ['local/aws', '../../lambda/aws/create-client'],
  ['local', 'aws-cdk-lib'],
  ['cli', '../lib'],
  ['cli', '../lambda/receiver'],
  ['cli', 'aws-cdk-lib'],
  ['inspector', '../lambda/receiver'],
  ['inspector/server', '../../cli/connection/connect'],
  ['inspector/server', '../page/main'],
  ['inspector/page', '../server/app'],
  ['inspector/page', '../../cli/program'],
  ['inspector/page', '../../core/store/dynamo-table'],
  ['inspector/page', 'node:crypto'],
];

const ALLOWED = [
  ['core/store', '../protocol/body'],
  ['core/store', '@aws-sdk/client-sqs'],
  ['core/protocol', './body'],
  ['lambda', '../core/errors'],
  ['lib', 'aws-cdk-lib/aws-lambda'],
  ['local', '../core/errors'],
  ['cli', '../local/gateway'],
  ['bin', '../lib'],
  ['inspector/server', '../../core/store/inbox'],
  ['inspector/page', '../../core/count'],
];

const fileFor = (specifier) => `imports-${specifier.replace(/\W/g, '_')}.ts`;
let report;

beforeAll(() => {
  const root = mkdtempSync(join(tmpdir(), 'import-directions-'));
  copyFileSync('biome.json', join(root, 'biome.json'));
  for (const [folder, specifier] of [...REFUSED, ...ALLOWED]) {
    mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(
      join(root, folder, fileFor(specifier)),
      `import type { A } from '${specifier}';\nexport type B = A;\n`,
    );
  }
  const flags = ['--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const biome = require.resolve('@biomejs/biome/bin/biome');
  const { stdout } = spawnSync(process.execPath, [biome, 'lint', ...flags], { cwd: root, encoding: 'utf8' });
  report = stdout.split('\n').filter((line) => line.startsWith('::error title=lint/style/noRestrictedImports'));
  rmSync(root, { recursive: true });
});

const isRefused = (folder, specifier) => report.some((line) => line.includes(`${folder}/${fileFor(specifier)},`));

test.each(REFUSED)('the linter refuses a file in %s that imports %s', (folder, specifier) => {
  expect(isRefused(folder, specifier)).toBe(true);
});

test.each(ALLOWED)('the linter lets a file in %s import %s', (folder, specifier) => {
  expect(isRefused(folder, specifier)).toBe(false);
});
