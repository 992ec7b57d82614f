import { OPERATIONS } from './operations';
import { simulate } from './simulate';

/** A run proves something about each of these only if it meets it often enough. */
const CASES = [
  'processed',
  'superseded',
  'held',
  'failed',
  'skipped',
  'dead letters',
  'lapses',
  'periodic checks',
  'lost activations',
  'calm runs',
  'answers',
  'answers ahead of the handlers',
  'Contradictions',
  'other terms',
  'a later updated_at',
  'another organization',
  'OverdueGaps',
  'SkippedReactions',
  'FailingFor',
  'FailedEvents',
  'Lapsed',
  ...Object.keys(OPERATIONS),
];

/** No promise is broken, and each case comes up more than once in fifty seeds. */
export async function expectSoundRun(seeds) {
  const { broken, seed, counts } = await simulate(seeds);
  expect({ broken, seed }).toEqual({});
  expect(counts.runs).toBe(seeds);
  expect(CASES.filter((what) => !(counts[what] > seeds / 50))).toEqual([]);
}
