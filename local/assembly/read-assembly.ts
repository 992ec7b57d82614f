import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  AssetManifestArtifact,
  CloudAssembly,
  type CloudFormationStackArtifact,
  UNKNOWN_ACCOUNT,
  UNKNOWN_REGION,
} from '@aws-cdk/cloud-assembly-api';
import { UserError } from '../../core/errors';
import { readJson } from '../../core/files';
import { CHOSEN_STACK, SOURCES_FILE } from '../../core/settings';
import { evaluate, partOf, resourcesOf, type Template } from './template';

export interface SynthesizedStack {
  /** For a nested stack, its parent's name, a slash and its logical id there. */
  readonly name: string;
  /** Its place in the app. Unlike a name, no two stacks share it. */
  readonly path: string;
  /** Undefined where the app leaves it to the deploy. */
  readonly account?: string;
  readonly region?: string;
  readonly template: Template;
  /** The folder or file of each asset, by its key in the assets bucket. */
  readonly assets: ReadonlyMap<string, string>;
  /** The paths of the stacks that must be deployed before it. */
  readonly dependsOn: readonly string[];
  /** Its receiver turned bundling on for it. */
  readonly bundledOnRequest: boolean;
  /** The resource that deploys a nested stack. */
  readonly parent?: ResourceAddress;
}

export interface ResourceAddress {
  readonly stack: SynthesizedStack;
  readonly id: string;
}

export interface Assembly {
  /** Every stack of the app, with those in stages and the nested ones. */
  readonly allStacks: readonly SynthesizedStack[];
  /** Those at the top with a WebhookReceiver, in themselves or in a nested stack. */
  readonly stacks: readonly SynthesizedStack[];
  /** The context keys that the app wanted to look up in an account. The CDK used dummy values for them. */
  readonly missingLookups: readonly string[];
  /** The user's handlers and schemas. */
  readonly sources: readonly string[];
}

export function readAssembly(folder: string): Assembly {
  const assemblies = withStages(open(folder));
  const allStacks = assemblies.flatMap(({ stacks }) => stacks.map(stackOf)).flatMap(withNested);
  const withReceivers = new Set(allStacks.filter(hasReceiver).flatMap(withParents));
  return {
    allStacks,
    stacks: allStacks.filter((stack) => !stack.parent && withReceivers.has(stack)),
    missingLookups: [...new Set(assemblies.flatMap(({ manifest }) => manifest.missing ?? []).map(({ key }) => key))],
    sources: assemblies
      .map(({ directory }) => join(directory, SOURCES_FILE))
      .flatMap((listing) => (existsSync(listing) ? readFileSync(listing, 'utf8').split('\n').filter(Boolean) : [])),
  };
}

export function hasReceiver({ template }: SynthesizedStack): boolean {
  return resourcesOf(template).some(([, resource]) => partOf(resource));
}

/** The stack, then each that it is nested in. */
export function withParents(stack: SynthesizedStack): SynthesizedStack[] {
  return [stack, ...(stack.parent ? withParents(stack.parent.stack) : [])];
}

function open(folder: string): CloudAssembly {
  try {
    // The user's CDK may be newer than this library, and what is read here is the same in every version.
    return new CloudAssembly(folder, { skipVersionCheck: true, skipEnumCheck: true, topoSort: false });
  } catch (error) {
    throw new UserError(`${folder} is not a cloud assembly: ${(error as Error).message}`);
  }
}

function withStages(assembly: CloudAssembly): CloudAssembly[] {
  const stages = assembly.nestedAssemblies.map(({ fullPath }) => open(fullPath));
  return [assembly, ...stages.flatMap(withStages)];
}

function stackOf(artifact: CloudFormationStackArtifact): SynthesizedStack {
  const { account, region } = artifact.environment;
  return {
    name: artifact.stackName,
    path: artifact.hierarchicalId,
    account: account === UNKNOWN_ACCOUNT ? undefined : account,
    region: region === UNKNOWN_REGION ? undefined : region,
    dependsOn: artifact.dependencies.map(({ hierarchicalId }) => hierarchicalId),
    bundledOnRequest: artifact.findMetadataByType(CHOSEN_STACK).length > 0,
    template: readJson<Template>(artifact.templateFullPath),
    assets: new Map(artifact.dependencies.filter(AssetManifestArtifact.isAssetManifestArtifact).flatMap(assetsOf)),
  };
}

function assetsOf({ file, contents }: AssetManifestArtifact): [string, string][] {
  return Object.values(contents.files ?? {}).flatMap(({ source: { path }, destinations }) =>
    path
      ? Object.values(destinations).map(({ objectKey }): [string, string] => [objectKey, resolve(dirname(file), path)])
      : [],
  );
}

/** A nested stack's template, like its own assets, is an asset of the stack at the top. */
function withNested(stack: SynthesizedStack): SynthesizedStack[] {
  const nested = resourcesOf(stack.template, 'AWS::CloudFormation::Stack').flatMap(([id, { Properties }]) => {
    const url = String(evaluate(Properties?.TemplateURL, (name) => name));
    const [, file] = [...stack.assets].find(([key]) => key.endsWith('.json') && url.endsWith(`/${key}`)) ?? [];
    if (!file) return [];
    const names = { name: `${stack.name}/${id}`, path: `${stack.path}/${id}` };
    return withNested({ ...stack, ...names, template: readJson<Template>(file), parent: { stack, id } });
  });
  return [stack, ...nested];
}
