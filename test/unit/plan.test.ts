// The version rules, as the manual's table has them: what is stored, what has come, and the step that follows.

import { PROCESSOR_DEFAULTS } from '../../core/settings';
import { inStreamOrder } from '../../core/store/inbox-row';
import { plan } from '../../core/stream/plan';
import { received } from '../../core/stream/transitions';
import { MINUTE, v } from '../support/memory-stack';
import { ACTIVATED, CHANGED, MEMBERSHIP } from '../support/platform';

const NOW = Date.UTC(2027, 0, 1);

/** The pending event `v<version>`, unless `fields` say otherwise. `sent` changes the event itself. */
function event(version, { sent = {}, ...fields } = {}) {
  const value = v(version, { event_type: CHANGED, ...sent });
  return { ...received({ value, text: JSON.stringify(value) }, 'delivery', NOW), ...fields };
}

const activation = (version) => event(version, { sent: { event_type: ACTIVATED } });
const twin = (version, fields = {}, data = {}) => event(version, { ...fields, sent: { event_id: 'twin', data } });
const answer = (version, fields) => event(version, { ...fields, sent: { event_type: 'gvhook.reconciled' } });
const notice = (version, fields) => event(version, { ...fields, sent: { event_type: MEMBERSHIP } });
const heldFor = (minutes, fields) => ({ state: 'held', heldSince: NOW - minutes * MINUTE, dueAt: NOW, ...fields });
const retryIn = (minutes) => ({ retry: { tries: 1, nextAt: NOW + minutes * MINUTE }, dueAt: NOW + minutes * MINUTE });
const FAILED = { ...retryIn(-1), state: 'failed' };
const ERASED = { state: 'superseded', event: undefined, dueAt: undefined };
const check = (actedBy) => event(0, { eventId: 'check', eventType: 'gvhook.check', replays: 1, actedBy });
const resync = () => event(0, { eventId: 'resync', eventType: 'gvhook.resync', replays: 1 });

const at = (version, fields) => ({ version, summary: JSON.stringify(v(version).data), storedAt: NOW, ...fields });
const RESPELT = { status: 'ACTIVE', current_period_end: v(2).data.current_period_end.slice(0, 10) };
const NO_VERSION = {};
const APPLY = { onGap: 'apply' };
const RECONCILE = { canReconcile: true };
const PERIODIC = { ...RECONCILE, reconcileEvery: MINUTE };
const QUIET = { storedAt: NOW - MINUTE };

/** The last of `rows` was rung for. */
function step(head, rows, { pauses, ...policy } = {}) {
  const snapshot = { head, rows: rows.toSorted(inStreamOrder), target: rows.at(-1), control: { pauses } };
  return inWords(plan(snapshot, { ...PROCESSOR_DEFAULTS, canReconcile: false, ...policy }, NOW));
}

function inWords({ do: action, row, run, as, to, question, result, contradiction }) {
  const details = [
    run && (run.state ? `onChange ${JSON.parse(run.state).resource_version}` : 'reaction only'),
    run?.stale && 'stale',
    as && `${as.state} for ${(as.dueAt - NOW) / MINUTE} min`,
    as?.failsAlone && 'alone',
    question?.gap.reason,
    result?.outcome,
    contradiction && 'contradiction',
  ];
  return [[action, row?.eventId ?? to].join(' ').trim(), ...details.filter(Boolean)].join(', ');
}

const table = (name, rows) =>
  describe(name, () =>
    test.each(rows)('%s', (_, head, events, expected, ...[policy]) =>
      expect(step(head, events, policy)).toBe(expected),
    ),
  );

// biome-ignore format: one case a line
table('at version 2', [
  ['the next version runs',                       at(2), [event(3)],                            'run v3, onChange 3'],
  ['the lowest goes first, whichever is rung',    at(2), [event(3), event(4)],                  'run v3, onChange 3'],
  ['a twin gets its reaction',                    at(2), [twin(2)],                             'run twin, reaction only'],
  ['a twin goes before the next version',         at(2), [twin(2), event(3)],                   'run twin, reaction only'],
  ['a lower version is superseded',               at(2), [event(1)],                            'supersede v1'],
  ['an answer at that version is no twin',        at(2), [answer(2)],                           'supersede v2'],
  ['a twin with another status contradicts',      at(2), [twin(2, {}, { status: 'x' })],        'run twin, reaction only, contradiction'],
  ['so does one with another plan',               at(2), [twin(2, {}, { plan_code: 'x' })],     'run twin, reaction only, contradiction'],
  ['or period',                                   at(2), [twin(2, {}, { current_period_end: '2030-01-01' })], 'run twin, reaction only, contradiction'],
  ['but not one that spells them otherwise',      at(2), [twin(2, {}, RESPELT)],                'run twin, reaction only'],
  ['nor one that leaves them out',                at(2), [twin(2, {}, { plan_code: undefined })], 'run twin, reaction only'],
  ['but not again when it is retried',            at(2), [twin(2, retryIn(0), { status: 'x' })], 'run twin, reaction only'],
  ['a replay of it gives the stored state',       at(2), [event(2, { replays: 1 })],            'run v2, onChange 2'],
  ['a replay of a lower one is stale',            at(2), [event(1, { replays: 1 })],            'run v1, reaction only, stale'],
  ['a replay waits for its own ring',             at(2), [event(2, { replays: 1 }), event(3)],  'run v3, onChange 3'],
  ['a notice is never held',                      at(2), [notice(9)],                           'run v9, reaction only'],
  ['nor too late',                                at(2), [notice(1)],                           'run v1, reaction only, stale'],
]);

// biome-ignore format: one case a line
table('a gap', [
  ['holds the event for gapWindow',               at(2), [event(4)],                            'hold v4, held for 5 min'],
  ['from when it was first held',                 at(2), [event(4, heldFor(2))],                'hold v4, held for 3 min'],
  ['and not counting a pause',                    at(2), [event(4, heldFor(6))],                'hold v4, held for 2 min', { pauses: { past: [{ from: NOW - 3 * MINUTE, to: NOW }] } }],
  ['then sets off the alarm',                     at(2), [event(4, heldFor(5))],                'alarm v4'],
  ['again every five minutes',                    at(2), [event(4, heldFor(60, { overdueAt: NOW }))], 'hold v4, held for 5 min', { gapWindow: 60 * MINUTE }],
  ["or is passed, with onGap: 'apply'",           at(2), [event(5, heldFor(5))],                'pass 4', APPLY],
  ['or is asked about, if there is a reconcile',  at(2), [event(4, heldFor(5))],                'ask v4, gap', { ...APPLY, ...RECONCILE }],
  ['holds later versions behind it',              at(2), [event(4, heldFor(0, { dueAt: NOW + 5 * MINUTE })), event(5)], 'hold v5, held for 60 min'],
  ['follows a real version 0 too',                at(0), [event(4)],                            'hold v4, held for 5 min'],
  ['but no import without a version',             at(0, { imported: true }), [event(4)],        'run v4, onChange 4'],
  ['that was passed stops nothing',               at(2, { coveredTo: 3 }), [event(4, heldFor(0))], 'run v4, onChange 4'],
  ['is passed as far as an erased version',       at(2), [event(4, ERASED), event(5)],          'pass 4'],
  ['but not by an erased twin',                   at(2), [twin(4, ERASED), event(4)],           'hold v4, held for 5 min'],
  ['is passed by an answer above it',             at(2), [event(4, heldFor(0)), answer(7)],     'pass 6'],
  ['but not by one that was withdrawn',           at(2), [answer(9, { withdrawn: true }), event(4)], 'hold v4, held for 5 min'],
  ['stops no answer',                             at(2), [answer(7)],                           'run v7, onChange 7'],
  ['that fills late gets only its reaction',      at(2, { coveredTo: 3, offered: 4 }), [event(4, retryIn(1)), event(3)], 'run v3, reaction only, stale'],
]);

// biome-ignore format: one case a line
table('with no version yet', [
  ['a request does not wait for a failing event', NO_VERSION, [event(0, { ...retryIn(1), receivedAt: 0 }), check('operator')], 'ask check, operator', RECONCILE],
  ['version 1 runs at once',                      NO_VERSION, [event(1)],                       'run v1, onChange 1'],
  ['so does an activation',                       NO_VERSION, [activation(7)],                  'run v7, onChange 7'],
  ['which lets the lower versions run first',     NO_VERSION, [event(3, heldFor(0)), activation(7)], 'pass 6'],
  ['any other is held',                           NO_VERSION, [event(3)],                       'hold v3, held for 5 min'],
  ['and then starts the subscription',            NO_VERSION, [event(3, heldFor(5))],           'pass 2'],
  ['once reconcile has answered',                 NO_VERSION, [event(3, heldFor(5))],           'ask v3, gap', RECONCILE],
]);

// biome-ignore format: one case a line
table('an event that has failed a try', [
  ['waits for its next',                          at(2), [event(3, retryIn(1))],                'nothing'],
  ['and then runs',                               at(2), [event(3, retryIn(0))],                'run v3, onChange 3'],
  ['is put back to wait if it was made due',      at(2), [event(3, { ...retryIn(1), dueAt: NOW })], 'hold v3, pending for 1 min'],
  ['holds later versions',                        at(2), [event(3, retryIn(1)), event(4)],      'hold v4, held for 60 min'],
  ['also after its last',                         at(2), [event(3, FAILED), event(4)],          'hold v4, held for 60 min'],
  ['fails alone once it is a twin',               at(3), [event(3, retryIn(1)), event(4)],      'hold v3, pending for 1 min, alone'],
  ['and then holds nothing',                      at(3), [event(3, { ...retryIn(1), failsAlone: true }), event(4)], 'run v4, onChange 4'],
  ['and is not superseded',                       at(4), [event(3, { ...retryIn(0), failsAlone: true })], 'run v3, reaction only, stale'],
  ['is superseded if an import has passed it',    at(4), [event(3, retryIn(1))],                'supersede v3'],
]);

// biome-ignore format: one case a line
table("an operator's row", [
  ['a resync gives the stored state',             at(2), [resync()],                            'run resync, onChange 2'],
  ['or a later one that onChange was offered',    at(2, { offered: 3 }), [event(3, FAILED), resync()], 'run resync, onChange 3'],
  ['and ends if that is erased',                  at(2, { summary: undefined }), [resync()],    'close resync, erased'],
  ['a check asks reconcile',                      at(2), [check('operator')],                   'ask check, operator', RECONCILE],
  ['if there is one',                             at(2), [check('operator')],                   'close check, no reconcile'],
  ["the sweeper's check needs a lapse",           at(2), [check()],                             'close check, not lapsed', { ...RECONCILE, lapseWindow: MINUTE }],
  ['or a period without news',                    at(2, QUIET), [check()],                      'ask check, periodic', PERIODIC],
  ['and does not cut the wait for a gap short',   at(2, QUIET), [event(4, heldFor(1)), check()], 'close check, not lapsed', PERIODIC],
  ['a withdrawn answer is dropped out of turn',   at(2), [event(4, heldFor(0)), answer(9, { withdrawn: true })], 'supersede v9'],
  ['so is an import whose command was stopped',   at(2), [event(9, { eventType: 'gvhook.imported' })], 'supersede v9'],
]);

// biome-ignore format: one case a line
table('before any of that', [
  ['a pause stops everything',                    at(2), [event(3)],                            'nothing', { pauses: { current: { from: NOW }, past: [] } }],
  ['a live lease is waited for',                  at(2, { lease: { until: NOW + 1 } }), [event(3)], 'wait v3'],
  ['an expired one is a death',                   at(2, { lease: { until: NOW } }), [event(3)], 'count death'],
  ['a committed event is finished',               at(2, { lastCommit: { eventId: 'v2', replays: 0 } }), [event(2), event(3)], 'finish v2'],
  ['unless it has been replayed since',           at(2, { lastCommit: { eventId: 'v2', replays: 0 } }), [event(2, { replays: 1 })], 'run v2, onChange 2'],
  ['an event that was erased lets others go on',  at(2), [event(3, { ...ERASED, dueAt: NOW })], 'forget v3'],
]);
