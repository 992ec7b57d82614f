// Moves quarantined events that the receiver would now take to the inbox.
import { isTestEventId } from '../protocol/events';
import type { Refusal } from '../protocol/refusal';
import { digestOf } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import { received, withHistory } from '../stream/transitions';
import { type Choice, choiceOf, choose, type EventAction, inOrderThenRing } from './event-action';
import { mapWithProgress, type Operator } from './operator';

const TEST_EVENT = 'it is a test event';
const ERASED = 'its content was erased';
const GONE = 'the inbox has had it, and its content there was erased or has expired';
const CONFLICT = 'the inbox has other content under this id';

/** Asks the deployed receiver why it would refuse an event now. */
export type Recheck = (event: string) => Promise<Refusal | undefined>;

function objection({ eventId, event, state }: QuarantineRow): string | undefined {
  if (state === 'dropped') return 'its content was never kept';
  if (isTestEventId(eventId)) return TEST_EVENT;
  return event === undefined ? ERASED : undefined;
}

async function load({ quarantine }: Operator, { eventId, digest }: Choice): Promise<QuarantineRow | undefined> {
  return (await quarantine.find(eventId)).find((row) => row.digest === digest);
}

interface Checked {
  readonly choice: Choice;
  /** The id that it would have in the inbox: its body's, where the quarantine has it under its header's. */
  readonly inboxId?: string;
}

async function checkAgain(operator: Operator, recheck: Recheck, choice: Choice): Promise<Checked> {
  const refused = (objection: string): Checked => ({ choice: { ...choice, objection } });
  if (choice.objection) return { choice };
  const kept = await load(operator, choice);
  if (kept?.event === undefined) return refused(ERASED);
  const refusal = await recheck(kept.event);
  if (refusal) return refused(`the receiver still refuses it (${refusal.reason})`);
  const inboxId: string = JSON.parse(kept.event).event_id;
  if (isTestEventId(inboxId)) return refused(TEST_EVENT);
  const known = await operator.inbox.get(inboxId);
  if (known && digestOf(known) !== kept.digest) return refused(CONFLICT);
  return known && known.event === undefined ? refused(GONE) : { choice, inboxId };
}

/** The inbox is written before the quarantine lets go, so stopping in between loses nothing. */
async function moveToInbox(operator: Operator, choice: Choice, by: string): Promise<Choice> {
  const kept = await load(operator, choice);
  if (kept?.event === undefined) return { ...choice, objection: 'it has left the quarantine' };
  const at = operator.now();
  const row = received({ text: kept.event, value: JSON.parse(kept.event) }, kept.deliveryId, at);
  const admission = await operator.inbox.admit(
    withHistory({ ...row, history: kept.history }, 'readmitted', { at, by }),
  );
  if (admission.outcome === 'conflict') return { ...choice, objection: CONFLICT };
  if (admission.row.event === undefined) return { ...choice, objection: GONE };
  await operator.entries.add(admission.row);
  await operator.quarantine.remove(kept);
  return choiceOf(admission.row);
}

export function readmit(recheck: Recheck): EventAction {
  return {
    async plan(operator, selection) {
      const named = await choose(operator, selection, { table: 'quarantine', states: ['quarantined'], objection });
      const checked = await mapWithProgress(operator, 'Checking', named, (choice) =>
        checkAgain(operator, recheck, choice),
      );
      // Of several contents under one id, the first is admitted.
      const taken = new Set<string>();
      const choices = checked.map(({ choice, inboxId }) => {
        if (inboxId === undefined) return choice;
        if (taken.has(inboxId)) return { ...choice, objection: 'other content under this id is admitted first' };
        taken.add(inboxId);
        return choice;
      });
      return { choices, notes: [] };
    },

    carryOut: (operator, chosen, by) =>
      inOrderThenRing(operator, chosen, (choice) => moveToInbox(operator, choice, by)),
  };
}
