// One function instance: loads a bundle, gives it each event of a file in turn, and writes what that took.
const { readFileSync, writeFileSync } = require('node:fs');

const [bundle, file, warmUp, pause] = process.argv.slice(2);
const context = {
  functionName: 'bench',
  memoryLimitInMB: '1024',
  awsRequestId: '1',
  getRemainingTimeInMillis: () => 15_000,
};

/** Milliseconds since the process started, on the clock and on the CPU. `at` is on a clock that all processes share. */
function moment() {
  const { user, system } = process.cpuUsage();
  return { wall: performance.now(), cpu: (user + system) / 1000, at: Number(process.hrtime.bigint()) / 1e6 };
}

async function main() {
  // The first reading loads the clock's code, which must not count as the function's work after init.
  moment();
  const events = JSON.parse(readFileSync(file, 'utf8'));
  const { handler } = bundle.endsWith('.mjs') ? await import(bundle) : require(bundle);
  const moments = { init: moment() };
  const invocations = [];
  process.on('handler', () => {
    moments.firstHandler ??= moment();
    invocations.at(-1).handler = moment();
  });
  const statuses = new Set();
  for (const [at, event] of events.entries()) {
    if (at > 0 && Number(pause) > 0) await new Promise((resolve) => setTimeout(resolve, Number(pause)));
    if (at > 0 && at === Number(warmUp)) writeFileSync(`${file}.warm`, '');
    invocations.push({ start: moment() });
    statuses.add((await handler(event, context))?.statusCode);
    invocations[at].answer = moment();
  }
  moments.firstAnswer = invocations[0].answer;
  const cpuPerEvent = (moment().cpu - invocations[warmUp].start.cpu) / (events.length - warmUp);
  const result = { statuses: [...statuses], moments, invocations, cpuPerEvent, rss: process.memoryUsage.rss() };
  writeFileSync(`${file}.result`, JSON.stringify(result));
  process.exit();
}

main();
