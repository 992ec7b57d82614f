// What keeps other web pages, and other users of this machine, away from the data.
import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { sha256 } from '../../core/protocol/credentials';
import { Problem } from './problem';

const [NONE, SELF] = [["'none'"], ["'self'"]];

export const browserRules: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    imgSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  referrerPolicy: 'no-referrer',
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

export const neverStored: MiddlewareHandler = async (context, next) => {
  await next();
  context.header('Cache-Control', 'no-store');
};

/** A page whose own name resolves to 127.0.0.1 sends that name as `Host`. Any other page shows in `Origin`. */
export function ownOriginOnly(port: number): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  return ({ req }, next) => {
    const [host = '', origin] = [req.header('host')?.toLowerCase(), req.header('origin')];
    if (hosts.includes(host) && (origin === undefined || origin === `http://${host}`)) return next();
    throw new Problem('denied', 'The inspector answers only its own page. Open the address that gvhook printed.');
  };
}

export function tokenRequired(token: string): MiddlewareHandler {
  const expected = sha256(`Bearer ${token}`);
  return ({ req }, next) => {
    if (timingSafeEqual(sha256(req.header('authorization') ?? ''), expected)) return next();
    throw new Problem('token', 'Open the whole address that gvhook printed, with its #token.');
  };
}
