import { CHOSEN_STACK } from '../../core/settings';
import { type SynthesizedStack, withParents } from './read-assembly';
import { type SynthesizedApp, type SynthOptions, selectStacks, synthesize } from './synthesize';
import { partOf, resourcesOf } from './template';

export interface Chosen extends SynthesizedApp {
  readonly stack: SynthesizedStack;
}

/**
 * Synthesizes the app with only one stack bundled: the named one, or the first with a receiver.
 *
 * The CDK wants that stack's path before the app runs, and `name` may be something else. A receiver then turns bundling
 * on for its own stack, which saves a second run unless a layer needed it sooner.
 */
export async function synthesizeStack(
  app: string | undefined,
  outdir: string,
  warn: (...lines: string[]) => void,
  { name, context, atTerminal }: { readonly name?: string } & Omit<SynthOptions, 'bundle'>,
): Promise<Chosen> {
  const first = await synthesize(app, outdir, warn, {
    context: { ...context, [CHOSEN_STACK]: name ?? '' },
    bundle: name ? [name] : [],
    atTerminal,
  });
  const [stack] = selectStacks(first, name);
  const layerStacks = first.allStacks.filter(
    (each) => resourcesOf(each.template, 'AWS::Lambda::LayerVersion').length > 0,
  );
  const usesLayers = first.allStacks
    .filter((each) => withParents(each).includes(stack))
    .some(({ template }) => resourcesOf(template).some(([, each]) => partOf(each) && each.Properties?.Layers));
  const topOf = (each: SynthesizedStack): string => (withParents(each).at(-1) as SynthesizedStack).path;
  const layerPaths = usesLayers
    ? layerStacks.map(topOf).filter((path) => [stack.path, ...stack.dependsOn].includes(path))
    : [];
  const isBundled = (stack.path === name || stack.bundledOnRequest) && layerPaths.every((path) => path === name);
  if (isBundled) return { ...first, stack };

  const second = await synthesize(app, outdir, warn, { context, bundle: [stack.path, ...layerPaths], atTerminal });
  return { ...second, stack: selectStacks(second, stack.path)[0] };
}
