// An export is taken in the middle of a run, with all its faults. It is then restored into another receiver, which is
// stopped at some write and run again.
import { UserError } from '../../core/errors';
import { isFinished, isRequest } from '../../core/store/inbox-row';
import { exportLines, restoreLines } from '../support/backup';
import { MemoryStack } from '../support/memory-stack';
import { MINUTE, SECOND } from './scheduler';
import { World } from './world';

const SEEDS = 150;

/** The file, and the inbox as it was when the export that wrote it began. */
async function exportDuring(world) {
  let taken;
  const attempt = () =>
    world.actor('export').start(
      async (actor) => {
        const before = [...world.ledger.rows.values()].filter((row) => !isRequest(row));
        const progress = (_label, _total, work) => work(() => {});
        const lines = await exportLines({ ...world.accessFor(actor), progress }).catch((error) => {
          // A state was replaced meanwhile.
          if (!(error instanceof UserError)) throw error;
        });
        taken = lines && { before, lines };
      },
      (ending) => (ending === 'returned' && taken) || world.expect(5 * MINUTE, attempt),
    );
  world.expect(world.dice.below(world.dice.pick([SECOND, 10 * SECOND, 8 * MINUTE])), attempt);
  await world.run();
  return taken;
}

test(`an export from a running receiver loses no event and runs no finished one, over ${SEEDS} seeds`, async () => {
  let ran = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const world = new World(seed, () => {});
    const { before, lines } = await exportDuring(world);
    const target = new MemoryStack();
    target.time = world.scheduler.now;
    let writes = world.dice.below(30);
    target.fail(({ actor, method }) => actor === 'operator' && method === 'replace' && writes-- <= 0, Infinity);
    await restoreLines(target.operator, lines).catch(() => {});
    target.beforeStoreCall = () => {};
    await target.pass(MINUTE);
    await restoreLines(target.operator, lines);
    await target.pass(7 * MINUTE);

    const reacted = target.reacted();
    ran += reacted.length;
    const ranAgain = (row) => reacted.includes(row.eventId) && target.row(row.eventId).replays === row.replays;
    const ids = (rows) => rows.map(({ eventId }) => eventId);
    expect({
      seed,
      lost: ids(before.filter(({ eventId }) => !target.row(eventId))),
      finishedAndRun: ids(before.filter(isFinished).filter(ranAgain)),
      runTwice: reacted.filter((eventId, at) => reacted.indexOf(eventId) !== at),
      pending: ids(target.tables.inbox.rows().filter(({ state }) => state === 'pending')),
    }).toEqual({ seed, lost: [], finishedAndRun: [], runTwice: [], pending: [] });
  }
  expect(ran).toBeGreaterThan(SEEDS / 2);
});
