import { isTestEventId } from '../../../core/protocol/events';
import { inVersionOrder } from '../../../core/queries/event-filter';
import { newRow, noted } from '../../../core/store/inbox-row';
import type { QuarantineRow } from '../../../core/store/quarantine';
import { type Connection, connect, operatorName } from '../../connection/connect';
import { rechecker } from '../../connection/recheck';
import { mapWithProgress } from '../../terminal/progress';
import { type Choice, carryOut, choiceOf, choose } from './choose-events';
import { inOrderThenRing, type RerunOptions } from './rerun';

function objection({ eventId, event }: QuarantineRow): string | undefined {
  if (isTestEventId(eventId)) return 'it is a test event';
  return event === undefined ? 'its content was erased' : undefined;
}

export async function readmit(ids: string[], options: RerunOptions): Promise<void> {
  const connection = await connect(options);
  const { quarantine } = connection;
  const source = {
    name: 'quarantine',
    find: (id: string) => quarantine.find(id),
    scan: () => quarantine.scan(),
    objection,
  };
  const recheck = rechecker(connection);
  const choices = await mapWithProgress('Checking', await choose(ids, options, source), async (choice) => {
    const event = choice.objection ? undefined : (await load(connection, choice))?.event;
    const refusal = event && (await recheck(event));
    return refusal ? { ...choice, objection: `the receiver still refuses it (${refusal.reason})` } : choice;
  });
  await carryOut('readmit', choices.sort(inVersionOrder), options, async (chosen) => {
    const by = await operatorName(connection);
    return inOrderThenRing(connection, chosen, (choice) => moveToInbox(connection, choice, by));
  });
}

async function load({ quarantine }: Connection, { eventId, digest }: Choice): Promise<QuarantineRow | undefined> {
  return (await quarantine.find(eventId)).find((row) => row.digest === digest);
}

/** The inbox is written before the quarantine lets go, so stopping in between loses nothing. */
async function moveToInbox(connection: Connection, choice: Choice, by: string): Promise<Choice> {
  const kept = await load(connection, choice);
  if (kept?.event === undefined) return { ...choice, objection: 'it has left the quarantine' };
  const now = Date.now();
  const row = newRow({ text: kept.event, value: JSON.parse(kept.event) }, kept.deliveryId, now);
  const admission = await connection.inbox.admit(
    noted({ ...row, history: kept.history }, { at: now, what: 'readmitted', by }),
  );
  if (admission.outcome === 'conflict') return { ...choice, objection: 'the inbox has other content under this id' };
  await connection.quarantine.remove(kept);
  return choiceOf(admission.row);
}
