// The drills of the receiver's alarms. Its real log lines count towards the drill's current minute.
import { onTable } from '../../support/aws-proxy';
import { event, unique } from '../../support/platform';
import { until } from '../../support/processes';
import { fromRunbook, runbookCommand } from '../../support/runbook';
import { ofType, spell } from '../../support/stacks';

/** Sends one delivery, and gives its status. */
async function send(drill, dev, options, sample = event()) {
  const status = await dev.send(sample, options);
  const line = await until(() =>
    dev.logs.find(({ message, eventId }) => message === 'delivery' && eventId === sample.event_id),
  );
  drill.cloudwatch.read([line]);
  drill.cloudwatch.put('5xx of WebhooksApi', Number(status >= 500));
  return status;
}

/** The Console has a value that we lack. The section's commands store it, and the drill then puts the old one back. */
async function wrongCredential(
  drill,
  dev,
  { section, name, option, demo, first = 'secrets begin' },
  [earliest, latest],
  clearsIn,
) {
  const options = { [option]: unique('value') };
  const store = async (input) => {
    const args = runbookCommand(section, 'secrets set').with(2, name);
    expect(await dev.cliAs('Operator', args, { input })).toMatchObject({ code: 0 });
  };
  drill.eachMinute = () => send(drill, dev, options);
  await drill.fires(earliest, latest);
  expect(await fromRunbook(dev, section, first)).toMatchObject({ code: 0 });
  await store(options[option]);
  await until(async () => (await dev.send(event(), options)) === 204);
  await drill.clears(clearsIn);

  await store(demo);
  await until(async () => (await dev.send(event())) === 204);
  await dev.cli(['secrets', 'retire']);
  await until(async () => (await dev.send(event(), options)) === 401);
}

const SECRET = { name: 'signing-secret', option: 'secret', demo: 'demo-signing-secret-only' };
const TOKEN = { name: 'verification-token', option: 'token', demo: 'demo-verification-token-only' };

export const RECEIVER_DRILLS = {
  Dropped: {
    'the token is wrong': (drill, dev) =>
      wrongCredential(drill, dev, { ...TOKEN, section: 'Dropped deliveries' }, [1, 1], 6),
    async 'a signed event is over 256 KiB'(drill, dev) {
      expect(await send(drill, dev, {}, event({ data: { note: 'x'.repeat(300_000) } }))).toBe(413);
      await drill.fires(1, 1);
      expect(await fromRunbook(dev, 'Dropped deliveries', 'events list')).not.toHaveLength(0);
      await drill.clears(5);
    },
  },
  SecretMismatch: {
    'the signing secret is wrong': (drill, dev) =>
      wrongCredential(drill, dev, { ...SECRET, section: 'Secret mismatch', first: 'secrets status' }, [1, 1], 6),
  },
  Unauthorized: {
    'the signing secret is wrong': (drill, dev) =>
      wrongCredential(drill, dev, { ...SECRET, section: 'Sustained 401s' }, [11, 11], 60),
  },
  ServerErrors: {
    async 'the inbox is down'(drill, dev) {
      drill.eachMinute = () => send(drill, dev);
      const denied = { status: 400, body: { __type: 'AccessDeniedException' } };
      await dev.aws.during(
        (call) => onTable('inbox', call) && denied,
        async () => {
          await drill.fires(6, 6);
          expect(await fromRunbook(dev, 'Server errors', 'doctor')).toMatchObject({ code: 1 });
        },
      );
      await drill.clears(15);
    },
  },
  Throttled: {
    // The local gateway does not throttle, so the access log's lines are written here, in the stage's own format.
    async 'the access log keeps showing 429'(drill) {
      const [{ AccessLogSettings }] = ofType(drill.template, 'ApiGatewayV2::Stage');
      const [{ FilterPattern, MetricTransformations }] = ofType(drill.template, 'Logs::MetricFilter');
      const [, field, wanted] = /^\{ \$\.(\w+) = "(\w+)" \}$/.exec(FilterPattern);
      const answers = (status) => async () => {
        const line = JSON.parse(spell(AccessLogSettings.Format).replace('$context.status', status));
        if (line[field] === wanted) drill.cloudwatch.put(MetricTransformations[0].MetricName, 1);
      };
      drill.eachMinute = answers('429');
      await drill.fires(6, 6);
      drill.eachMinute = answers('204');
      await drill.clears(15);
    },
  },
  Quarantined: {
    async 'an event is out of scope until a deploy'(drill, dev) {
      const sample = event({ data: { product_code: 'later' } });
      expect(await send(drill, dev, {}, sample)).toBe(422);
      await drill.fires(1, 1);
      await dev.redeploy({ productCodes: ['relaydesk', 'later'] });
      expect(await fromRunbook(dev, 'Quarantined events', 'events readmit')).toMatchObject({ code: 0, count: 1 });
      await dev.reached('processed', sample);
      await drill.clears(5);
    },
  },
};
