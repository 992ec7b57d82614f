import { copyFileSync, existsSync, linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { filesIn } from '../../core/bundling/installed-packages';
import { recipeOf } from '../../core/bundling/recipe';
import { copyFiles } from '../../core/bundling/shipped-files';
import { discardFolder } from '../../core/busy-files';
import { startUpVariables } from './start-up';

/** What a function has in Lambda beside its own code. */
export interface Surroundings {
  /** The folders of its layers, in order. */
  readonly layers: readonly string[];
  /** It has another layer, which is only in AWS. */
  readonly lacksLayer: boolean;
  /** The project's packages that stand in for those of Lambda's runtime and of layers that are only in AWS, by name. */
  readonly standIns: Readonly<Record<string, string>>;
}

type Env = Record<string, string | undefined>;

/** Where Lambda looks for a layer's packages, first to last. */
const LAYER_PACKAGES = ['nodejs/node24/node_modules', 'nodejs/node_modules'];

const made = new Set<string>();
process.once('exit', () => {
  for (const root of made) discardFolder(root);
});

/**
 * A function's code and layers, laid out away from the project. Node looks for packages in every folder above a file, so
 * in the data folder a bundle would find the project's node_modules, which Lambda does not have.
 *
 *   var/lambda/task           /var/task
 *   opt                       /opt
 *   var/lambda/node_modules   Links to the layers' packages, where both `import` and `require` find them
 *   var/node_modules
 *   node_modules              Links to the stand-ins
 */
export class TaskFolder {
  /** The function's environment, with Lambda's paths moved here. */
  readonly env: Env;
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'gvhook-function-')));

  constructor(env: Env, { layers, lacksLayer, standIns }: Surroundings) {
    made.add(this.root);
    const [task, opt] = [join(this.root, 'var/lambda/task'), join(this.root, 'opt')];
    const asset = String(env.LAMBDA_TASK_ROOT);
    mirror(asset, task);
    const localFiles = Object.entries(recipeOf(asset)?.localFiles ?? {});
    copyFiles(new Map(localFiles.filter(([, source]) => existsSync(source))), task);
    for (const layer of layers) mirror(layer, opt);
    const packages = LAYER_PACKAGES.map((path) => join(opt, path));
    for (const [at, above] of ['var/lambda', 'var'].entries())
      link(packages[at] as string, join(this.root, above, 'node_modules'));
    for (const [name, folder] of Object.entries(standIns)) link(folder, join(this.root, 'node_modules', name));

    const moved = (value: string | undefined): string | undefined => {
      const here = value?.replace(/^\/var\/task(?=\/|$)/, () => task).replace(/^\/opt(?=\/)/, () => opt);
      return here !== value && existsSync(here as string) ? here : value;
    };
    this.env = {
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value)])),
      ...startUpVariables(env, { task, opt }, lacksLayer),
      LAMBDA_TASK_ROOT: task,
    };
  }

  remove(): void {
    made.delete(this.root);
    discardFolder(this.root);
  }
}

/** A later layer's file replaces an earlier one's. Packages have many files, so they are hard links where the disk allows. */
function mirror(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const file of filesIn(from)) {
    const [source, target] = [realpathSync(join(from, file)), join(to, file)];
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { force: true });
    try {
      (file.includes('node_modules/') ? linkSync : copyFileSync)(source, target);
    } catch {
      copyFileSync(source, target);
    }
  }
}

function link(folder: string, path: string): void {
  if (!existsSync(folder)) return;
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(folder, path, 'junction');
}
