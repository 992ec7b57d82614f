// What a backend is sent, and when.
import { printedKey } from '../../../core/forwarding/signature';
import { replay } from '../../../core/operations/replay';
import { skip } from '../../../core/operations/skip';
import { received } from '../../../core/stream/transitions';
import { reply, verifies } from '../../support/backend';
import { MINUTE, v } from '../../support/memory-stack';
import { ACTIVATED, MEMBERSHIP } from '../../support/platform';
import { forwarding } from './forwarding-stack';

const eventIds = (backend) => backend.bodies().map(({ context }) => context.eventId);
const webhookIds = (backend) => backend.requests.map(({ headers }) => headers['webhook-id']);

describe('the body', () => {
  test('is JSON with the type, the event, the subscription and the context, which the stock library verifies', async () => {
    const { stack, backend, secret } = await forwarding();
    const sample = v(2, { data: { plan_code: 'größer 😀' } });
    await stack.deliver(sample);
    const context = {
      eventId: 'v2',
      eventType: ACTIVATED,
      deliveryId: 'delivery',
      correlationId: sample.correlation_id,
      attempt: 1,
      replay: false,
      stale: false,
      missedVersions: [],
    };
    expect(backend.bodies()).toEqual([{ type: ACTIVATED, event: sample, subscription: sample.data, context }]);
    expect(backend.requests[0]).toMatchObject({ path: '/events', headers: { 'content-type': 'application/json' } });
    expect(verifies(printedKey(secret.value), backend.requests[0])).toBe(true);
    expect(stack.row('v2').state).toBe('processed');
  });

  test('keeps every digit, in the event, its subscription and a resync', async () => {
    const { stack, backend } = await forwarding();
    const numbers = '[9007199254740993,1.10,1e400]';
    const text = JSON.stringify(v(2, { data: { amounts: 'RAW' } })).replace('"RAW"', numbers);
    await stack.receiver.inbox.admit(received({ text, value: JSON.parse(text) }, 'delivery', stack.time));
    await stack.handle('v2');
    await stack.resync();
    expect(backend.requests.map((request) => request.text.split(numbers).length - 1)).toEqual([2, 1]);
  });

  test('has no subscription for a twin, a membership event or a replay of an old event', async () => {
    const { stack, backend } = await forwarding();
    const notice = v(1, { event_id: 'notice', event_type: MEMBERSHIP, data: { subject_id: 'member' } });
    await stack.deliver(v(2), v(3), v(3, { event_id: 'twin' }), notice);
    await stack.act(replay, ['v2']);
    await stack.act(replay, ['v3']);
    expect(backend.bodies().map((body) => [body.event.event_id, body.subscription?.resource_version])).toEqual([
      ['v2', 2],
      ['v3', 3],
      ['twin', undefined],
      ['notice', undefined],
      ['v2', undefined],
      ['v3', 3],
    ]);
    expect(backend.bodies()[3].context.membershipId).toBe('member');
    expect(backend.bodies()[4].context).toMatchObject({ replay: true, stale: true });
  });

  test('has a subscription and no event for a state from reconcile or resync', async () => {
    const { stack, backend } = await forwarding({ handlers: { reconcile: () => v(5).data } });
    await stack.deliver(v(2));
    await stack.reconcile();
    await stack.resync();
    expect(backend.bodies().slice(1)).toEqual([
      { type: 'gvhook.reconciled', subscription: v(5).data, context: expect.objectContaining({ replay: false }) },
      { type: 'gvhook.resync', subscription: v(5).data, context: expect.objectContaining({ replay: true }) },
    ]);
  });
});

describe('webhook-id', () => {
  test('stays the same across the retries of one run, also one that an operator brings forward', async () => {
    const { stack, backend } = await forwarding();
    backend.answer = reply(500);
    await stack.deliver(v(2));
    await stack.pass(MINUTE);
    backend.answer = reply(200);
    await stack.act(replay, ['v2']);
    expect(webhookIds(backend)).toEqual(Array(3).fill(expect.stringMatching(/^msg_\w+$/)));
    expect(new Set(webhookIds(backend)).size).toBe(1);
  });

  test('is new for each event, replay and resync, while a replay keeps context.eventId', async () => {
    const { stack, backend } = await forwarding();
    await stack.deliver(v(2), v(3));
    await stack.act(replay, ['v3']);
    await stack.act(replay, ['v3']);
    await stack.resync();
    await stack.resync();
    expect(new Set(webhookIds(backend)).size).toBe(6);
    expect(eventIds(backend).slice(0, 4)).toEqual(['v2', 'v3', 'v3', 'v3']);
  });
});

describe('as the last reaction', () => {
  test('it follows the handlers, and is not sent while one of them throws', async () => {
    const sentBefore = [];
    const onEvent = (_event, { attempt }) => {
      sentBefore.push(backend.requests.length);
      if (attempt === 1) throw new Error('broken');
    };
    const { stack, backend } = await forwarding({ handlers: { onEvent } });
    await stack.deliver(v(2));
    await stack.pass(MINUTE);
    expect([sentBefore, eventIds(backend)]).toEqual([[0, 0], ['v2']]);
  });

  test('versions go in order, and a refused one keeps only its own subscription waiting', async () => {
    const { stack, backend } = await forwarding();
    backend.answer = (request, response) => reply(request.body.context.eventId === 'v3' ? 503 : 204)(request, response);
    await stack.deliver(v(2), v(4), v(3), v(2, { id: 'another', event_id: 'other' }));
    backend.answer = reply(204);
    await stack.pass(MINUTE);
    expect(eventIds(backend)).toEqual(['v2', 'v3', 'other', 'v3', 'v4']);
  });

  test('a superseded event is not sent, and the alarm says so', async () => {
    const { stack, backend } = await forwarding();
    await stack.deliver(v(2), v(3), v(2, { event_id: 'late' }));
    expect([eventIds(backend), stack.metric('SkippedReactions')]).toEqual([['v2', 'v3'], 1]);
  });

  test('nothing is sent during a pause, and everything after it', async () => {
    const { stack, backend } = await forwarding();
    await stack.pauseHandlers();
    await stack.deliver(v(3), v(2));
    await stack.pass(10 * MINUTE);
    expect(backend.requests).toEqual([]);
    await stack.resumeHandlers();
    await stack.pass(MINUTE);
    expect(eventIds(backend)).toEqual(['v2', 'v3']);
  });

  test('a skip warns that the backend lacks the state, even if onChange has it, until a resync', async () => {
    const { stack, backend } = await forwarding({ handlers: { onChange: () => {} } });
    await stack.deliver(v(2));
    backend.answer = reply(422);
    await stack.deliver(v(3));
    const { notes } = await stack.act(skip, ['v3']);
    expect(notes.join(' ')).toContain('may not have seen the state in v3');
    expect([stack.row('v3').state, (await stack.doctor('unseen')).level]).toEqual(['skipped', 'warn']);
    backend.answer = reply(204);
    await stack.resync();
    expect(backend.bodies().at(-1).subscription.resource_version).toBe(3);
    expect((await stack.doctor('unseen')).level).toBe('ok');
  });
});
