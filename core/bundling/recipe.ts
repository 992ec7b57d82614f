import { existsSync, writeFileSync } from 'node:fs';
import type { Loader } from 'esbuild';
import { readJson } from '../files';

/** How your code is bundled. The names are those of `NodejsFunction`'s `bundling`. */
export interface BundlingProps {
  /**
   * Files and folders to copy beside the bundle, each under its last name.
   * @default - none
   */
  readonly files?: readonly string[];
  /**
   * Packages to ship unbundled, as they are installed, with all that they depend on.
   * @default - everything is bundled
   */
  readonly nodeModules?: readonly string[];
  /**
   * Packages to leave out because a layer or the runtime has them, or because they are never loaded.
   * @default - everything is bundled
   */
  readonly externalModules?: readonly string[];
  /**
   * How to import other kinds of file, such as `{ '.sql': 'text', '.wasm': 'binary' }`.
   * @default - esbuild's loaders
   */
  readonly loader?: Readonly<Record<string, string>>;
  /**
   * Global names to replace with constant expressions.
   * @default - none
   */
  readonly define?: Readonly<Record<string, string>>;
  /**
   * Files whose exports replace the globals of the same names.
   * @default - none
   */
  readonly inject?: readonly string[];
  /** @default - the tsconfig.json nearest to each source file */
  readonly tsconfig?: string;
  /** @default 'esm' */
  readonly format?: 'esm' | 'cjs';
  /** @default 'node20' */
  readonly target?: string;
  /** @default ['main', 'module'] */
  readonly mainFields?: readonly string[];
  /**
   * More conditions for the `exports` of packages.
   * @default - esbuild's
   */
  readonly conditions?: readonly string[];
  /** @default false */
  readonly minify?: boolean;
  /**
   * Keeps the `name` of a class or function that bundling renames.
   * @default - the same as `minify`
   */
  readonly keepNames?: boolean;
  /**
   * Makes stack traces name your own files and lines. The map is read when the first trace is.
   * @default true
   */
  readonly sourceMap?: boolean;
  /**
   * Code to put before yours.
   * @default - none
   */
  readonly banner?: string;
  /**
   * Code to put after yours.
   * @default - none
   */
  readonly footer?: string;
}

/** All that it takes to bundle one of the user's entries, as plain JSON. Every path in it is absolute. */
export interface Recipe extends BundlingProps {
  /** Where the user sets the options, for messages. */
  readonly prop: 'processorProps' | 'callbackProps';
  readonly entry: string;
  /** Paths in the bundle, its map and its stack traces start here. */
  readonly projectRoot: string;
  /** The package's `/runtime`, which must be of the same release as the construct. */
  readonly runtime: string;
  readonly architecture: 'arm64' | 'x86_64';
  readonly hasLayers: boolean;
  /** More files to write beside the bundle: the text of each, by its name. */
  readonly texts: Readonly<Record<string, string>>;
  readonly loader?: Readonly<Record<string, Loader>>;
  /** Known once it is bundled: the source of each file that only `gvhook dev` needs, by its path in the function. */
  readonly localFiles?: Readonly<Record<string, string>>;
}

/** Beside the asset's folder in the cloud assembly, so that it is never deployed. */
const recipePath = (asset: string): string => `${asset}.recipe.json`;

export function saveRecipe(asset: string, recipe: Recipe): void {
  writeFileSync(recipePath(asset), JSON.stringify(recipe));
}

/** How the asset in that folder was made. Undefined unless it holds the user's code. */
export function recipeOf(asset: string): Recipe | undefined {
  return existsSync(recipePath(asset)) ? readJson<Recipe>(recipePath(asset)) : undefined;
}
