import { localSettings } from '../../../local/forwarding';

const SINK = 'http://127.0.0.1:1/sink';
const LIVE = 'https://example.com';
const LOCAL = 'http://localhost:3000';
const ASKED = 'http://localhost:4000';
const LB = 'http://not-run-locally:Lb.DNSName';

test.each([
  ['a live backend gets nothing', [`${LIVE}/a`, `${LIVE}/b`], {}, [SINK, SINK]],
  ['one on loopback gets both', [`${LOCAL}/a`, `${LOCAL}/b`], {}, [`${LOCAL}/a`, `${LOCAL}/b`]],
  ['a name that starts as loopback does gets nothing', ['https://localhost.example.com'], {}, [SINK, undefined]],
  ['each URL is judged alone', [LOCAL, LIVE], {}, [LOCAL, SINK]],
  [
    '--forward-to takes the gaps of its server',
    [`${LB}/a`, `${LB}/b?c`],
    { forwardTo: `${ASKED}/x` },
    [`${ASKED}/x`, `${ASKED}/b?c`],
  ],
  ['one URL for both stays one', [LIVE, LIVE], { forwardTo: `${ASKED}/x` }, [`${ASKED}/x`, `${ASKED}/x`]],
  ["--forward-to leaves another server's gaps", [LIVE, 'https://example.org'], { forwardTo: ASKED }, [ASKED, SINK]],
  ['--reconcile-url moves only the gaps', [LIVE], { reconcileUrl: ASKED }, [SINK, ASKED]],
])('under dev, %s', (_, [url, reconcileUrl], options, expected) => {
  const settings = localSettings({ url, reconcileUrl, timeout: 1000, inVpc: false }, options, SINK);
  expect([settings.url, settings.reconcileUrl]).toEqual(expected);
});

test.each([
  [{ forwardTo: '' }, '--forward-to must be a full URL'],
  [{ reconcileUrl: 'http://example.com' }, '--reconcile-url must be https'],
])('dev refuses %j', (options, message) => {
  expect(() => localSettings(undefined, options, SINK)).toThrow(message);
});

test.each([
  [{}, undefined],
  [{ forwardTo: ASKED }, 'gate'],
  [{ reconcileUrl: ASKED }, 'gate'],
])('dev needs the headers only if something reaches a backend: %j', (options, expected) => {
  const prop = { url: LIVE, headersSecret: 'gate', timeout: 1000, inVpc: false };
  expect(localSettings(prop, options, SINK).headersSecret).toBe(expected);
});
