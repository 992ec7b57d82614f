import Module from 'node:module';
import { dependenciesOf, findPackage, packageName } from '../../core/bundling/installed-packages';

/**
 * Says how to ship a package that the function looks for and only the project has. It watches `require` itself, because
 * libraries catch that error and throw their own, such as "Please install pg", which is installed.
 */
export function explainMissingPackages(project: string): (error: unknown) => void {
  const explained = new Set<string>();
  // This process cannot see what Yarn's Plug'n'Play has installed, so package.json is asked too.
  const isInProject = (name: string): boolean =>
    Boolean(findPackage(name, project)) || dependenciesOf(project).has(name);
  const explain = (error: unknown): void => {
    const [, specifier] =
      /^Cannot find (?:module|package) '([@\w][^':]*)'/.exec(String((error as Error)?.message)) ?? [];
    const name = specifier && packageName(specifier);
    if (!name || explained.has(name) || findPackage(name, process.cwd()) || !isInProject(name)) return;
    explained.add(name);
    console.error(
      `${name} is in your project but not in the function, here or in Lambda. If it is needed, add '${name}' to nodeModules in processorProps or callbackProps.`,
    );
  };
  const loader = Module as unknown as { _resolveFilename: (...parameters: unknown[]) => string };
  const resolveFilename = loader._resolveFilename;
  loader._resolveFilename = (...parameters) => {
    try {
      return resolveFilename.apply(Module, parameters);
    } catch (error) {
      explain(error);
      throw error;
    }
  };
  return explain;
}
