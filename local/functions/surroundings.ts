import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { packageName } from '../../core/bundling/installed-packages';
import { recipeOf } from '../../core/bundling/recipe';
import type { SynthesizedStack } from '../assembly/read-assembly';
import { evaluate, type Resource } from '../assembly/template';
import { findStandIns } from './stand-ins';
import type { Surroundings } from './task-folder';

/** Finds a function's layers in the assembly, and says what stands in for one that is not there. */
export function surroundingsOf(
  { template, assets }: Pick<SynthesizedStack, 'template' | 'assets'>,
  { Properties }: Resource,
  asset: string | undefined,
  say: (line: string) => void,
): Surroundings {
  const folders = ((Properties?.Layers ?? []) as { Ref?: string }[]).map(({ Ref = '' }) => {
    const content = evaluate<{ S3Key: string } | undefined>(template.Resources?.[Ref]?.Properties?.Content, String);
    const path = content && assets.get(content.S3Key);
    return path && statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : undefined;
  });
  const layers = folders.filter((folder) => folder !== undefined);
  const recipe = asset && recipeOf(asset);
  const lacksLayer = layers.length < folders.length;
  if (!recipe) return { layers, lacksLayer, standIns: {} };

  const leftOut = lacksLayer
    ? (recipe.externalModules ?? []).map((name) => packageName(name.replace(/\/\*$/, '')))
    : [];
  if (lacksLayer) {
    const instead = leftOut.length > 0 ? ` Your project's ${leftOut.join(', ')} will stand in.` : '';
    say(`A layer is not a folder in this app, so it is not loaded, nor is any wrapper from it.${instead}`);
  }
  // Lambda's runtime has the SDK.
  const names = [...new Set(['@aws-sdk', ...leftOut])].filter((name, _, all) => !all.includes(dirname(name)));
  return { layers, lacksLayer, standIns: findStandIns(names, dirname(recipe.entry)) };
}
