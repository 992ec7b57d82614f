// replay, release, skip and readmit: show the plan, ask, carry it out, and say what happened.
import { count } from '../../../core/count';
import { type EventAction, withoutObjection } from '../../../core/operations/event-action';
import * as readmitting from '../../../core/operations/readmit';
import * as releasing from '../../../core/operations/release';
import * as replaying from '../../../core/operations/replay';
import * as skipping from '../../../core/operations/skip';
import type { EventFilter } from '../../../core/queries/event-filter';
import {
  type Connection,
  connect,
  operatorName,
  requireThisRelease,
  type TargetOptions,
} from '../../connection/connect';
import { agree, type ConfirmOptions, columns, firstFew, output } from '../../terminal/terminal';

type Options = TargetOptions & EventFilter & ConfirmOptions;

export async function replay(ids: string[], options: Options): Promise<void> {
  await act('replay', replaying.replay, await connect(options), ids, options);
}

export async function release(ids: string[], options: Options): Promise<void> {
  await act('release', releasing.release, await connect(options), ids, options);
}

export async function skip(ids: string[], options: Options): Promise<void> {
  await act('skip', skipping.skip, requireThisRelease(await connect(options)), ids, options);
}

export async function readmit(ids: string[], options: Options): Promise<void> {
  const [connection, { rechecker }] = await Promise.all([connect(options), import('../../connection/recheck')]);
  await act('readmit', readmitting.readmit(rechecker(connection)), connection, ids, options);
}

async function act(
  verb: string,
  action: EventAction,
  connection: Connection,
  ids: string[],
  options: Options,
): Promise<void> {
  const { choices, notes } = await action.plan(connection, { ...options, ids });
  const chosen = withoutObjection(choices);
  const listed = firstFew(chosen, (shown) =>
    columns(shown.map((each) => ['', each.eventId, each.state, each.resourceId, `version ${each.version}`])),
  );
  const plan = [`This will ${verb} ${count(chosen.length, 'event')}:`, ...listed, ...notes];
  const agreed = chosen.length > 0 && (await agree(options, plan));
  const done = agreed ? await action.carryOut(connection, chosen, await operatorName(connection)) : chosen;
  const results = [...done, ...choices.filter(({ objection }) => objection)];

  const eventIds = withoutObjection(results).map(({ eventId }) => eventId);
  const skipped = results.flatMap(({ eventId, objection }) => (objection ? { eventId, reason: objection } : []));
  const result = { action: verb, dryRun: Boolean(options.dryRun), count: eventIds.length, eventIds, skipped, notes };
  output(options, result, () => [
    ...skipped.map(({ eventId, reason }) => `Cannot ${verb} ${eventId}: ${reason}.`),
    ...(agreed && eventIds.length > 0 ? [`Done for ${count(eventIds.length, 'event')}.`] : []),
    ...(results.length === 0 ? [`There is nothing to ${verb}.`] : []),
  ]);
  if (skipped.length > 0) process.exitCode = 1;
}
