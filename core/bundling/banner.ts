// Code that runs in the function before or after the user's own. It is text, because it must be first or last in the bundle.

/** Lets CommonJS packages, the SDK among them, run inside an ES module. */
export const REQUIRE = `globalThis.require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`;

/** Stands for `import.meta.url` in a CommonJS bundle. */
export const BUNDLE_URL = '__bundleUrl';
export const DEFINE_BUNDLE_URL = `"use strict"; const ${BUNDLE_URL} = require('node:url').pathToFileURL(__filename).href;`;

/** Ends a CommonJS bundle. esbuild's exports are getters that cannot be redefined, as a tracing layer does to `handler`. */
export const PLAIN_EXPORTS = 'module.exports = { ...module.exports };';

/**
 * Makes every stack trace name the user's files and lines. V8 calls the hook when a `stack` is first read, so a function
 * that reads none never opens the map, whereas Node's --enable-source-maps reads it at each cold start.
 */
export const mapStackTraces = (url: string): string => `{
  const url = ${url};
  const path = process.getBuiltinModule('node:url').fileURLToPath(url);
  const format = Error.prepareStackTrace ?? ((error, frames) =>
    [Error.prototype.toString.call(error), ...frames].join('\\n    at '));
  let map;
  const original = (frame) => {
    const file = frame.getFileName?.();
    if (file !== url && file !== path) return frame;
    try {
      map ??= new (process.getBuiltinModule('node:module').SourceMap)(
        JSON.parse(process.getBuiltinModule('node:fs').readFileSync(path + '.map', 'utf8')));
    } catch {
      return frame;
    }
    const [line, column] = [frame.getLineNumber(), frame.getColumnNumber()];
    const entry = map.findEntry(line - 1, column - 1);
    if (entry.generatedLine !== line - 1) return frame;
    const place = [entry.originalSource, entry.originalLine + 1, entry.originalColumn + 1].join(':');
    const toString = () => String(frame).replace([file, line, column].join(':'), () => place);
    return new Proxy(frame, { get: (_, name) => (name === 'toString' ? toString : frame[name]?.bind?.(frame)) });
  };
  Error.prepareStackTrace = (error, frames) => format(error, frames.map(original));
}`;
