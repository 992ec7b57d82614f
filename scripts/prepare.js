// In the checkout, npm runs `prepare` before every `npx gvhook`. A build then would cost seconds, and would take dist
// away from under a running `gvhook dev`.
const { execSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { bin } = require('../package.json');

if (process.env.npm_command !== 'exec' || !existsSync(bin.gvhook)) execSync('npm run build', { stdio: 'inherit' });
