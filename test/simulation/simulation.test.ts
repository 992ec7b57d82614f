import { OPERATIONS } from './operations';
import { simulate } from './simulate';

const SEEDS = 300;

test(`every promise holds, and nothing is stranded, over ${SEEDS} seeds`, async () => {
  const { broken, seed, counts } = await simulate(SEEDS);
  expect({ broken, seed }).toEqual({});
  expect(counts.runs).toBe(SEEDS);
  const expected = [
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
  expect(expected.filter((what) => !(counts[what] > SEEDS / 50))).toEqual([]);
});
