// Usage: npm run simulate -- SEEDS [FIRST_SEED]. Stops at the first broken promise.
import { simulate } from './world';

async function main() {
  const [seeds = 500, first = 1] = process.argv.slice(2).map(Number);
  const states = { processed: 0, superseded: 0, held: 0, failed: 0, pending: 0 };
  for (let seed = first; seed < first + seeds; seed++) {
    const { broken, rows } = await simulate(seed).catch((error) => ({ broken: String(error), rows: new Map() }));
    if (broken) {
      console.log(JSON.stringify({ seed, broken }));
      process.exit(1);
    }
    for (const { state } of rows.values()) states[state]++;
  }
  console.log(JSON.stringify({ seeds, states }));
}

main();
