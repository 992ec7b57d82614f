// The deployed processor and a backend that speaks https, with the CA shipped as docs/forwarding.md says.
import { TestBackend } from '../../support/backend';
import { certificate } from '../../support/certificate';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';

let trusted;
let backend;
let dev;

beforeAll(async () => {
  trusted = await certificate();
  backend = await TestBackend.start(trusted);
  const processorProps = { files: [trusted.path], environment: { NODE_EXTRA_CA_CERTS: '/var/task/cert.pem' } };
  dev = await Dev.start({ forwardTo: { url: backend.url }, processorProps }, { direct: true });
});

const got = ({ event_id }) => backend.bodies().some(({ context }) => context.eventId === event_id);

test('an event reaches a backend whose CA is trusted', async () => {
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  expect(got(sample)).toBe(true);
});

test('one with an untrusted certificate gets nothing, the error says why, and a retry succeeds once it is mended', async () => {
  backend.server.setSecureContext(await certificate());
  const sample = event();
  await dev.deliver(sample);
  expect(await dev.reached('retrying', sample)).toMatchObject({ error: 'BackendError' });
  expect(await dev.json('events', 'show', sample.event_id)).toMatchObject({
    state: 'pending',
    reason: expect.stringMatching(/^BackendError: The backend's certificate is not trusted; caused by .*self.signed/),
  });
  expect(got(sample)).toBe(false);

  backend.server.setSecureContext(trusted);
  await dev.reached('processed', sample);
  expect(got(sample)).toBe(true);
});
