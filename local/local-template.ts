// Gathers what `gvhook dev` runs from the templates of an app, with every value worked out.
import { posix } from 'node:path';
import { DEPLOYMENT_KEY } from '../core/deployment-pointer';
import { UserError } from '../core/errors';
import type { JsonObject } from '../core/protocol/exact-json';
import { type Deployment, ENV } from '../core/settings';
import { type ResourceAddress, type SynthesizedStack, withParents } from './assembly/read-assembly';
import { type Lookup, partOf, type Resource, resourcesOf, type Template } from './assembly/template';
import { howToGive } from './given-values';
import { TABLE_TYPES } from './local-names';
import { type LocalApp, LocalValues, type Resolved } from './local-values';
import { routesOf, type TemplateRoute } from './routes';

const TRIGGER_TYPES = ['AWS::Lambda::EventSourceMapping', 'AWS::Scheduler::Schedule'];
const ROUTE_TYPES = /^AWS::ApiGateway(V2::(Route|Integration)|::(Method|Resource|RestApi))$/;

export interface LocalTemplate {
  /** The receivers of the stack and of those nested in it, their triggers and layers, and the tables that they may use. */
  readonly template: Template;
  readonly assets: SynthesizedStack['assets'];
  readonly lookup: Lookup;
  readonly routes: readonly TemplateRoute[];
  readonly deployments: readonly Deployment[];
  /** The user's environment variables that cannot be worked out, with the names of the values that each lacks. */
  readonly unfilled: ReadonlyMap<string, readonly string[]>;
}

interface Placed extends ResourceAddress {
  readonly key: string;
  readonly resource: Resource;
}

/** Throws if a receiver cannot run without a value that nobody gave. */
export function localTemplate(app: LocalApp, endpoint = 'http://127.0.0.1'): LocalTemplate {
  const values = new LocalValues(app, endpoint);
  const needed = new Set<string>();
  const need = <T>({ value, lacks }: Resolved<T>): T => {
    for (const name of lacks) needed.add(name);
    return value;
  };
  const all: Placed[] = app.allStacks.flatMap((stack) =>
    resourcesOf(stack.template).map(([id, resource]) => ({ stack, id, resource, key: values.keyOf({ stack, id }) })),
  );
  const isHome = ({ stack }: Placed): boolean => withParents(stack).includes(app.stack);
  const isTable = ({ resource }: Placed): boolean => TABLE_TYPES.includes(resource.Type);
  const Resources: Record<string, Resource> = {};
  const add = ({ stack, key, resource }: Placed): void => {
    const layers = values.resolveToKeys<string[] | undefined>(stack, resource.Properties?.Layers).value;
    const properties = values.resolve<JsonObject>(stack, resource.Properties).value;
    Resources[key] = {
      ...resource,
      Properties: { ...properties, ...(layers && { Layers: [layers].flat().map((Ref) => ({ Ref })) }) },
    };
  };

  const home = all.filter(isHome);
  const parts = home.filter((each) => partOf(each.resource) && need(values.exists(each)));
  const triggers = home.filter((each) => TRIGGER_TYPES.includes(each.resource.Type) && values.exists(each).value);
  for (const each of [...parts, ...triggers]) add(each);

  const deployments = home
    .filter((each) => each.resource.Metadata?.[DEPLOYMENT_KEY] && need(values.exists(each)))
    .map(({ stack, resource }) => values.resolve<string>(stack, resource.Metadata?.[DEPLOYMENT_KEY]).value);
  const unfilled = new Map<string, readonly string[]>();
  for (const { stack, resource } of parts) {
    const { Environment, Timeout, MemorySize } = resource.Properties ?? {};
    need(values.resolve(stack, [Timeout, MemorySize]));
    for (const [name, value] of Object.entries((Environment as JsonObject | undefined)?.Variables ?? {})) {
      const resolved = values.resolve(stack, value);
      // Our other variables name resources, such as the event bus, and the stand-ins take any name.
      if (name === ENV.settings) need(resolved);
      else if (!name.startsWith('GVHOOK_') && resolved.lacks.length > 0) unfilled.set(name, resolved.lacks);
    }
  }

  const referred = all.filter(({ key }) => values.referred.has(key));
  for (const layer of referred.filter(({ resource }) => resource.Type === 'AWS::Lambda::LayerVersion')) add(layer);

  // A handler may also know a table by its fixed name alone. Where two tables have one name, the first here is made.
  const stageOf = ({ path }: SynthesizedStack): string => posix.dirname(path);
  const neighbours = all.filter(
    ({ stack, resource }) =>
      resource.Properties?.TableName && withParents(stack).some((each) => stageOf(each) === stageOf(app.stack)),
  );
  const tableNames = new Set<string>();
  for (const table of [...home, ...referred, ...neighbours].filter(isTable)) {
    const [name, exists] = [values.nameOf(table), values.exists(table)];
    const isUsed = referred.includes(table);
    if (isUsed ? !need(exists) : !exists.value || name.lacks.length > 0) continue;
    if (tableNames.has(need(name))) continue;
    tableNames.add(name.value);
    add(table);
  }

  const routes = routesIn(all, parts, values, need);
  if (needed.size > 0)
    throw new UserError(`${app.stack.name} cannot run without ${[...needed].join(', ')}. ${howToGive(needed)}`);

  const byKey = new Map(all.map((each) => [each.key, each]));
  return {
    template: { Resources },
    assets: new Map([...referred.flatMap(({ stack }) => [...stack.assets]), ...(app.assets ?? app.stack.assets)]),
    lookup: (key, attribute) => {
      const placed = byKey.get(key);
      return placed ? values.nameOf(placed, attribute).value : key;
    },
    routes,
    deployments: deployments.map((text) => JSON.parse(text)),
    unfilled,
  };
}

/** A receiver's route may be on an API in any stack. */
function routesIn(
  all: readonly Placed[],
  parts: readonly Placed[],
  values: LocalValues,
  need: (resolved: Resolved<unknown>) => void,
): TemplateRoute[] {
  const Resources = Object.fromEntries(parts.map(({ key, resource }) => [key, resource]));
  const lacks = new Set<string>();
  for (const { stack, key, resource } of all.filter((each) => ROUTE_TYPES.test(each.resource.Type))) {
    const resolved = values.resolveToKeys<JsonObject>(stack, resource.Properties);
    Resources[key] = { Type: resource.Type, Properties: resolved.value };
    for (const name of resolved.lacks) lacks.add(name);
  }
  const routes = routesOf({ Resources });
  need({ value: routes, lacks: [...lacks].filter((name) => routes.some(({ path }) => path.includes(`:${name}`))) });
  return routes;
}
