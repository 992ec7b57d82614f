import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';

let node;

/** The path of Lambda's Node version, which npx fetches once. */
export function node24() {
  node ??= execFileSync('npx', ['--yes', 'node@24', '-p', 'process.execPath'], {
    cwd: tmpdir(),
    encoding: 'utf8',
  }).trim();
  return node;
}

/** A whole HTTP API event, payload 2.0. */
export function gatewayEvent({ headers, body }) {
  const path = '/webhooks/goodvision';
  return {
    version: '2.0',
    routeKey: `POST ${path}`,
    rawPath: path,
    rawQueryString: '',
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    requestContext: {
      accountId: '111111111111',
      apiId: 'api',
      domainName: 'hooks.example.com',
      domainPrefix: 'hooks',
      http: { method: 'POST', path, protocol: 'HTTP/1.1', sourceIp: '192.0.2.1', userAgent: 'GoodVision' },
      requestId: 'request',
      routeKey: `POST ${path}`,
      stage: '$default',
      time: '06/Oct/2026:00:00:00 +0000',
      timeEpoch: Date.now(),
    },
    body: body.toString(),
    isBase64Encoded: false,
  };
}
