import { MUTATIONS } from './mutations';
import { simulate } from './simulate';

test.each(MUTATIONS)('the simulation fails without $safeguard', async (mutation) => {
  expect((await simulate(mutation)).broken).toMatch(mutation.broken);
});
