// The routes: the guards, then the API, then the page.
import { readFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { stringifyExact } from '../../core/protocol/exact-json';
import { answersFor } from './answers';
import { browserRules, neverStored, ownOriginOnly, tokenRequired } from './guards';
import type { Link } from './link';
import { Problem, STATUS } from './problem';
import { BODIES, QUERIES, validated } from './requests';
import type { Sources } from './sources';

/** Room for an event of the largest size, with its quotes escaped. */
const MAX_BODY = 1024 * 1024;

const FILE_TYPES = { 'page.js': 'text/javascript', 'page.css': 'text/css', 'icon.svg': 'image/svg+xml' };

export function requestListener(sources: Sources, link: Link, port: number, token: string): RequestListener {
  const app = new Hono();
  app.use(browserRules, neverStored, ownOriginOnly(port));
  app.use('/api/*', tokenRequired(token));
  app.post('/api/*', bodyLimit({ maxSize: MAX_BODY, onError: tooLarge }));

  const { reads, writes } = answersFor(sources, link);
  for (const [name, answer] of Object.entries(reads)) {
    const schema = QUERIES[name as keyof typeof reads];
    app.get(`/api/${name}`, async (context) =>
      json(context, await answer(validated(schema, context.req.query()) as never)),
    );
  }
  for (const [name, answer] of Object.entries(writes)) {
    const schema = BODIES[name as keyof typeof writes];
    app.post(`/api/${name}`, async (context) =>
      json(context, await answer(validated(schema, await bodyOf(context)) as never)),
    );
  }
  app.all('/api/*', noSuchRequest);

  const file = (name: string, type: string) => async (context: Context) =>
    context.body(await readFile(new URL(name, sources.pageFolder), 'utf8'), 200, {
      'Content-Type': `${type}; charset=utf-8`,
    });
  for (const [name, type] of Object.entries(FILE_TYPES)) app.get(`/${name}`, file(name, type));
  // The page's router makes a view of any other path.
  app.get('*', file('index.html', 'text/html'));
  app.notFound(noSuchRequest);

  app.onError((error, context) => {
    const problem = link.failed(error);
    return context.json(problem, STATUS[problem.kind]);
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

function json(context: Context, answer: unknown): Response {
  return context.body(stringifyExact(answer), 200, { 'Content-Type': 'application/json' });
}

async function bodyOf({ req }: Context): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(req.header('content-type') ?? ''))
    throw new Problem('bad request', 'Send the body as application/json.');
  return req.json().catch(() => Promise.reject(new Problem('bad request', 'The body is not JSON.')));
}

function tooLarge(): never {
  throw new Problem('bad request', 'The body is over 1 MiB. Send less.');
}

function noSuchRequest(): never {
  throw new Problem('not found', 'This inspector has no such request. Only the one in gvhook dev can send events.');
}
