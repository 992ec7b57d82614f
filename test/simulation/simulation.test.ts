import { expectSoundRun } from './sound-run';

test('every promise holds, and nothing is stranded, over 300 seeds', () => expectSoundRun(300));
