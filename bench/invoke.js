// One function instance: loads a bundle, gives it each event of a file in turn, and writes what that took.
const { readFileSync, writeFileSync } = require('node:fs');

const [bundle, file, warmUp] = process.argv.slice(2);
const context = {
  functionName: 'bench',
  memoryLimitInMB: '1024',
  awsRequestId: '1',
  getRemainingTimeInMillis: () => 15_000,
};

async function main() {
  const events = JSON.parse(readFileSync(file, 'utf8'));
  const { handler } = bundle.endsWith('.mjs') ? await import(bundle) : require(bundle);
  const statuses = new Set();
  let firstAnswerAt;
  let cpu;
  for (const [at, event] of events.entries()) {
    if (at === Number(warmUp)) cpu = process.cpuUsage();
    statuses.add((await handler(event, context))?.statusCode);
    firstAnswerAt ??= performance.now();
  }
  const { user, system } = process.cpuUsage(cpu);
  const cpuPerEvent = (user + system) / 1000 / (events.length - warmUp);
  writeFileSync(
    `${file}.result`,
    JSON.stringify({ statuses: [...statuses], firstAnswerAt, cpuPerEvent, rss: process.memoryUsage.rss() }),
  );
  process.exit();
}

main();
