import { MUTATIONS } from './mutations';
import { simulate } from './simulate';
import { expectSoundRun } from './sound-run';

const SEEDS = 1000;

test(`the simulation passes ${SEEDS} seeds with every safeguard`, () => expectSoundRun(SEEDS));

test.each(MUTATIONS)('the simulation fails without $safeguard', async (mutation) => {
  expect((await simulate(SEEDS, mutation)).broken).toMatch(mutation.broken);
});
