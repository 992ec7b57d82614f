// The rows that each of the inspector's reads takes, and its time, at three sizes. INSPECTOR_SIZES=100,1000 sets others.
import { startUi } from '../../test/support/inspector';
import { filledStack, rowsAndTime } from './filled-stack';
import { rows } from './measure';

const SIZES = (process.env.INSPECTOR_SIZES ?? '1000,10000,100000').split(',').map(Number);

const FIRST_SCREEN = ['session', 'pulse', 'health', 'activity?range=24h', 'events'];
const READS = [
  ...FIRST_SCREEN,
  'events?state=pending,held,failed',
  'event?id=evt_7_3',
  'subscription?id=sub7',
  'customer?id=org7',
  'search?id=org7',
  'search?id=delivery_7_3',
  'search?id=unknown',
];

export async function inspector() {
  const { dev, fillTo } = await filledStack(Date.now());
  const ui = await startUi(dev, 'bench');
  const read = async (path) => {
    const { status, body } = await ui.request(`/api/${path}`);
    if (status !== 200) throw new Error(`${path}: ${body.message}`);
  };
  const questions = [['first screen, all at once', FIRST_SCREEN], ...READS.map((path) => [path, [path]])];
  const results = new Map(questions.map(([name]) => [name, []]));
  try {
    // The first request loads the server's code.
    await read('session');
    for (const size of SIZES) {
      await fillTo(size);
      for (const [name, paths] of questions) {
        results.get(name).push(await rowsAndTime(dev, () => Promise.all(paths.map(read))));
        console.error(`${name}  ${size}  ${results.get(name).at(-1).shown}`);
      }
    }
  } finally {
    ui.stop();
    await dev.close();
  }
  for (const [name, taken] of results) {
    const [small, large] = taken.slice(-2);
    const ratio = small.value > 0 ? `${(large.value / small.value).toFixed(1)}x` : '';
    rows.push([`inspector: ${name}`, SIZES.slice(-2).join(', '), small.shown, large.shown, ratio]);
  }
}
