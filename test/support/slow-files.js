// These wait out real leases, rotation windows and time-outs, walk through whole apps, or run the simulation many times
// over. `npm test` leaves them to `npm run test:slow`.
module.exports = [
  'e2e/alarms/drills',
  'e2e/cli/backup-memory',
  'e2e/cli/debugging',
  'e2e/cli/dev',
  'e2e/cli/drills',
  'e2e/cli/move',
  'e2e/cli/pull',
  'e2e/construct/every-path',
  'e2e/functions/crashes',
  'e2e/functions/forwarding-order',
  'e2e/functions/rotation',
  'e2e/functions/secrets',
  'e2e/functions/waits',
  'e2e/upgrade',
  'simulation/backup',
  'simulation/mutations',
].map((name) => `/test/${name}\\.test\\.ts$`);
