import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { BundlingProps, Recipe } from '../../core/bundling/recipe';
import type { UserFunctionProps } from '../props';

/** Separates the bundler's options from Lambda's. */
export function splitProps(props: UserFunctionProps = {}): {
  bundling: BundlingProps;
  lambda: Omit<UserFunctionProps, keyof BundlingProps>;
} {
  const { vpc, vpcSubnets, securityGroups, environment, timeout, memorySize, layers, architecture, ...bundling } =
    props;
  return {
    bundling,
    lambda: { vpc, vpcSubnets, securityGroups, environment, timeout, memorySize, layers, architecture },
  };
}

export function recipeFor(
  given: Pick<Recipe, 'prop' | 'entry' | 'runtime' | 'texts'>,
  props?: UserFunctionProps,
): Recipe {
  const { bundling, lambda } = splitProps(props);
  const entry = realpathSync(given.entry);
  return {
    ...bundling,
    ...given,
    entry,
    projectRoot: packageRoot(dirname(entry)) ?? dirname(entry),
    architecture: lambda.architecture?.name === 'x86_64' ? 'x86_64' : 'arm64',
    hasLayers: Boolean(lambda.layers?.length),
    files: bundling.files?.map((path) => resolve(path)),
    inject: bundling.inject?.map((path) => resolve(path)),
    tsconfig: bundling.tsconfig && resolve(bundling.tsconfig),
    loader: bundling.loader as Recipe['loader'],
  };
}

/** Not the folder where cdk runs, which would give another asset when it is run from elsewhere. */
function packageRoot(folder: string): string | undefined {
  if (existsSync(join(folder, 'package.json'))) return folder;
  return dirname(folder) === folder ? undefined : packageRoot(dirname(folder));
}
