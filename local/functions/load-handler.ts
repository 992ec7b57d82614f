// Finds a function's handler by the rules of Lambda's Node 24 runtime, on which layers rely to wrap or replace it.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { namedError } from '../../core/on-error';

export type LambdaHandler = (event: unknown, context: object) => unknown;

type Exports = Record<string, unknown> | undefined;

/** `setting` is `index.handler`, unless a layer has put its own file or package in front. */
export async function loadHandler(taskRoot: string, setting: string): Promise<LambdaHandler> {
  const [, module = '', name = ''] = /^((?:.*[\\/])?[^.]*)\.(.*)$/.exec(setting) ?? [];
  const file = ['', '.js', '.mjs', '.cjs']
    .map((extension) => resolve(taskRoot, module) + extension)
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  // Lambda imports a CommonJS file too, so a hook on `require` does not see it.
  const exported: Exports = file
    ? await import(pathToFileURL(file).href)
    : require(require.resolve(module, { paths: [taskRoot] }));
  const findIn = (root: unknown): unknown => name.split('.').reduce((outer, key) => (outer as Exports)?.[key], root);
  const handler = findIn(exported) ?? findIn(exported?.default);
  if (typeof handler !== 'function') throw namedError('Runtime.HandlerNotFound', `${setting} is not a function.`);
  if (handler.length > 2) {
    throw namedError(
      'Runtime.CallbackHandlerDeprecated',
      `${setting} takes a third parameter, which Lambda refuses on Node 24. Have it take (event, context) and return a promise.`,
    );
  }
  return handler as LambdaHandler;
}
