// One function instance: loads a bundle, gives it each event of a file in turn, and writes what that took.
const { readFileSync, writeFileSync } = require('node:fs');

const [bundle, file, warmUp] = process.argv.slice(2);
const context = {
  functionName: 'bench',
  memoryLimitInMB: '1024',
  awsRequestId: '1',
  getRemainingTimeInMillis: () => 15_000,
};

/** Milliseconds since the process started, on the clock and on the CPU. */
function moment() {
  const { user, system } = process.cpuUsage();
  return { wall: performance.now(), cpu: (user + system) / 1000 };
}

async function main() {
  // The first reading loads the clock's code, which must not count as the function's work after init.
  moment();
  const events = JSON.parse(readFileSync(file, 'utf8'));
  const { handler } = bundle.endsWith('.mjs') ? await import(bundle) : require(bundle);
  const moments = { init: moment() };
  const invokedAt = Date.now();
  let handled = 0;
  let handlerAt;
  process.on('handler', () => {
    handled++;
    moments.firstHandler ??= moment();
    handlerAt ??= Date.now();
  });
  const statuses = new Set();
  for (const [at, event] of events.entries()) {
    if (at === Number(warmUp)) moments.warm = moment();
    statuses.add((await handler(event, context))?.statusCode);
    moments.firstAnswer ??= moment();
  }
  const cpuPerEvent = (moment().cpu - moments.warm.cpu) / (events.length - warmUp);
  const result = {
    statuses: [...statuses],
    handled,
    invokedAt,
    handlerAt,
    moments,
    cpuPerEvent,
    rss: process.memoryUsage.rss(),
  };
  writeFileSync(`${file}.result`, JSON.stringify(result));
  process.exit();
}

main();
