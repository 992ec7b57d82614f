import { MUTATIONS } from './mutations';
import { simulate } from './simulate';

const SEEDS = 1000;

test(`the simulation passes ${SEEDS} seeds with every safeguard`, async () => {
  expect(await simulate(SEEDS)).toMatchObject({ counts: { runs: SEEDS } });
});

test.each(MUTATIONS)('the simulation fails without $safeguard', async (mutation) => {
  expect((await simulate(SEEDS, mutation)).broken).toMatch(mutation.broken);
});
