import { count } from '../../../core/count';
import { UserError } from '../../../core/errors';
import { chooseToPull } from '../../../core/operations/pull/choose';
import { copyEvents, objectionTo, type Pulled } from '../../../core/operations/pull/copy';
import { type Connection, operatorName } from '../../connection/connect';
import { agree, columns, firstFew, output, printLines } from '../../terminal/terminal';
import { follow } from './follow';
import { connectLocal, connectSource, describePulled, type PullOptions } from './pull-ends';

export async function pull(ids: string[], options: PullOptions): Promise<void> {
  if (!options.from) throw new UserError('--from is empty. Give the name of a deployed stack.');
  if (options.follow && ids.length > 0) throw new UserError('--follow takes filters, not ids. Pull those first.');
  const local = await connectLocal(options);
  const source = await connectSource(options);
  if (options.follow) {
    await mayCopy(source, options, [`This will keep copying new events from ${options.from}.`]);
    return follow(source, local, options);
  }

  const rows = await chooseToPull(source, { ...options, ids }, options.test);
  const chosen = rows.filter((row) => !objectionTo(row, options.test));
  const listed = firstFew(chosen, (shown) =>
    columns(shown.map((each) => ['', each.eventId, each.state, each.resourceId, `version ${each.version}`])),
  );
  const plan = [`This will copy ${count(chosen.length, 'event')} from ${options.from}, and run each:`, ...listed];
  if (chosen.length > 0) await mayCopy(source, options, plan);
  const results = options.dryRun
    ? rows.map((row): Pulled => {
        const note = objectionTo(row, options.test);
        return { eventId: row.eventId, outcome: note ? 'left' : 'copied', note };
      })
    : await copyEvents(local, rows, { test: options.test, by: await operatorName(local) });
  report(results, options);
}

/** Only production's events need a yes. */
async function mayCopy({ deployment }: Connection, options: PullOptions, plan: string[]): Promise<void> {
  if (deployment.settings.environment !== 'production') {
    return printLines(plan, options.json ? process.stderr : process.stdout);
  }
  const warning =
    "These are production's events. Your customers' data will be stored on this machine and given to your local handlers.";
  await agree(options, [...plan, warning]);
}

function report(results: readonly Pulled[], options: PullOptions): void {
  const left = results.filter(({ outcome }) => outcome === 'left');
  const eventIds = results.flatMap(({ eventId, outcome }) => (outcome === 'left' ? [] : eventId));
  const notes = results.filter(({ outcome, note }) => outcome === 'again' || (note && outcome !== 'left'));
  const result = {
    action: 'pull',
    dryRun: Boolean(options.dryRun),
    count: eventIds.length,
    eventIds,
    skipped: left.map(({ eventId, note }) => ({ eventId, reason: note })),
    notes: notes.map(describePulled),
  };
  output(options, result, () => [
    ...[...notes, ...left].map(describePulled),
    ...(eventIds.length > 0 && !options.dryRun ? [`Pulled ${count(eventIds.length, 'event')}.`] : []),
    ...(results.length === 0 ? ['There is nothing to pull.'] : []),
  ]);
  if (left.length > 0) process.exitCode = 1;
}
