// Makes a stack's assets again from the recipes that the construct left in the cloud assembly, with no synth.
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { BuildContext } from 'esbuild';
import { describeBuildFailure, esbuildOptions, writeBundle } from '../../core/bundling/bundle-entry';
import { bundleSchemas, type SchemasRecipe, schemasRecipeOf } from '../../core/bundling/bundle-schemas';
import { type Recipe, recipeOf, saveRecipe } from '../../core/bundling/recipe';
import { UserError } from '../../core/errors';
import type { FunctionName } from '../../core/settings';

export interface Rebuild {
  /** The asset's key in the assets bucket. */
  readonly key: string;
  readonly part: FunctionName;
  /** Files and folders to watch, as far as they are known. */
  readonly sources: readonly string[];
  isAffectedBy(path: string): boolean;
  /** Throws what is wrong with the user's files. */
  into(folder: string): Promise<void>;
  dispose?(): Promise<void>;
}

/** `sources` are those of the whole assembly, which stand in for an entry's own until it has been built here. */
export function rebuildsOf(
  assets: ReadonlyMap<string, string>,
  sources: readonly string[],
  forDebugger: boolean,
): Rebuild[] {
  const schemas = [...assets].flatMap(([key, asset]) => {
    const recipe = schemasRecipeOf(asset);
    return recipe ? new SchemasRebuild(key, asset, recipe) : [];
  });
  const code = sources.filter((path) => !schemas.some((each) => each.isAffectedBy(path)));
  const entries = [...assets].flatMap(([key, asset]) => {
    const recipe = recipeOf(asset);
    return recipe ? new EntryRebuild(key, recipe, code, forDebugger) : [];
  });
  return [...schemas, ...entries];
}

class SchemasRebuild implements Rebuild {
  readonly part = 'receiver';

  constructor(
    readonly key: string,
    private readonly asset: string,
    private readonly recipe: SchemasRecipe,
  ) {}

  get sources(): string[] {
    return withContents(this.recipe.schemas);
  }

  isAffectedBy(path: string): boolean {
    return (path + sep).startsWith(this.recipe.schemas + sep);
  }

  async into(folder: string): Promise<void> {
    cpSync(this.asset, folder, { recursive: true });
    bundleSchemas(this.recipe, folder);
  }
}

class EntryRebuild implements Rebuild {
  readonly part: FunctionName;
  private readonly recipe: Recipe;
  private context?: Promise<BuildContext<ReturnType<typeof esbuildOptions>>>;

  constructor(
    readonly key: string,
    recipe: Recipe,
    private inputs: readonly string[],
    private readonly forDebugger: boolean,
  ) {
    this.part = recipe.prop === 'processorProps' ? 'processor' : 'callbacks';
    this.recipe = forDebugger ? { ...recipe, sourceMap: true, minify: false } : recipe;
  }

  get sources(): string[] {
    const { files = [], projectRoot, tsconfig = join(projectRoot, 'tsconfig.json') } = this.recipe;
    return [...this.inputs, ...files.flatMap(withContents), tsconfig];
  }

  isAffectedBy(path: string): boolean {
    return this.sources.includes(path);
  }

  async into(folder: string): Promise<void> {
    const { recipe, forDebugger } = this;
    this.context ??= import('esbuild').then(({ context }) =>
      context({ ...esbuildOptions(recipe), sourcesContent: forDebugger }),
    );
    const result = await (await this.context).rebuild().catch((error: unknown) => {
      throw new UserError(describeBuildFailure(recipe, error));
    });
    const { sources, localFiles } = writeBundle(recipe, result, folder, { forDebugger });
    this.inputs = sources;
    saveRecipe(folder, { ...recipe, localFiles });
    if (forDebugger) inlineSourceMap(join(folder, recipe.format === 'cjs' ? 'index.cjs' : 'index.mjs'));
  }

  async dispose(): Promise<void> {
    await (await this.context)?.dispose();
  }
}

/** A debugger then needs no access to our files. */
function inlineSourceMap(bundle: string): void {
  const link = `//# sourceMappingURL=data:application/json;base64,${readFileSync(`${bundle}.map`, 'base64')}`;
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace(/\/\/# sourceMappingURL=\S+(?=\s*$)/, link));
}

function withContents(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return [path, ...readdirSync(path, { recursive: true, encoding: 'utf8' }).map((name) => join(path, name))];
}
