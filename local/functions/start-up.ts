// The three settings by which a layer gets in front of a function's code: NODE_OPTIONS, the handler and a wrapper script.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { findPackage, packageName } from '../../core/bundling/installed-packages';

type Env = Record<string, string | undefined>;

/** Where `/var/task` and `/opt` are on this machine. */
interface Folders {
  readonly task: string;
  readonly opt: string;
}

const OWN_HANDLER = 'index.handler';
const PRELOAD = /(?<=^|\s)(-r|--require|--import|--loader|--experimental-loader)[ =]+(?:"([^"]*)"|(\S+))/g;
const LAMBDA_FOLDER = /(?<=^|[\s="':]|file:\/\/)\/(opt|var\/task)(?=\/)/g;

/**
 * Points those settings at the local copies. If a layer is only in AWS, one that names what is not here is left out, and
 * otherwise it fails as it would in Lambda.
 */
export function startUpVariables(env: Env, folders: Folders, lacksLayer: boolean): Env {
  const { NODE_OPTIONS, _HANDLER = OWN_HANDLER, AWS_LAMBDA_EXEC_WRAPPER: script } = env;
  const moved = (text: string): string =>
    text.replace(LAMBDA_FOLDER, (_, name) => (name === 'opt' ? folders.opt : folders.task));
  const isLeftOut = (module: string): boolean => lacksLayer && !isHere(moved(module), folders.task);

  // Windows cannot run a shell script.
  const wrapper = script && process.platform !== 'win32' && !isLeftOut(script) ? moved(script) : undefined;
  if (wrapper?.startsWith(dirname(folders.opt))) rewriteScript(wrapper, moved);
  return {
    NODE_OPTIONS: NODE_OPTIONS?.replace(PRELOAD, (_, option, quoted, module = quoted) =>
      isLeftOut(module) ? '' : `${option} ${JSON.stringify(moved(module))}`,
    ),
    _HANDLER: isLeftOut(_HANDLER.replace(/\.[^/]*$/, '')) ? OWN_HANDLER : moved(_HANDLER),
    AWS_LAMBDA_EXEC_WRAPPER: wrapper,
  };
}

function isHere(module: string, task: string): boolean {
  const path = module.startsWith('file:') ? new URL(module).pathname : module;
  const files = ['', '.js', '.mjs', '.cjs'].map((extension) => resolve(task, path) + extension);
  return files.some(existsSync) || (/^[@\w]/.test(path) && findPackage(packageName(path), task) !== undefined);
}

/** The copy is replaced and not edited, since it may be a hard link to the user's file. */
function rewriteScript(path: string, moved: (text: string) => string): void {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (!text.startsWith('#!')) return;
  rmSync(path);
  writeFileSync(path, moved(text), { mode: 0o755 });
}
