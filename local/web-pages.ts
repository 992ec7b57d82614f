// Any page that is open in the user's browser can send requests to a loopback port, and the local secrets are well known.
import type { IncomingHttpHeaders } from 'node:http';

const LOOPBACK = /^(([\w-]+\.)*localhost|127(\.\d+){3}|\[::1\])$/;

/** A page can neither set nor remove these headers. Sec-Fetch-Mode says nothing, since Node's own fetch sends it. */
export function isFromWebPage(headers: IncomingHttpHeaders): boolean {
  return ['origin', 'sec-fetch-site', 'sec-fetch-dest'].some((name) => name in headers);
}

/** The host that the request names, unless that is this machine. A page that points its own name here shows that name. */
export function foreignHost({ host = 'localhost' }: IncomingHttpHeaders): string | undefined {
  const name = host.replace(/:\d+$/, '').toLowerCase();
  return LOOPBACK.test(name) ? undefined : name;
}

/** As an HTTP tunnel marks what it forwards. A page could add these only to a request that has an Origin too. */
export function isForwarded(headers: IncomingHttpHeaders): boolean {
  return ['forwarded', 'x-forwarded-for', 'x-forwarded-host'].some((name) => name in headers);
}
