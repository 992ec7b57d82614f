import { isObject, type JsonObject } from '../../core/protocol/exact-json';
import { MARKER, type PartMetadata } from '../../core/settings';

export interface Resource<Properties = JsonObject> {
  readonly Type: string;
  readonly Properties?: Properties;
  readonly Metadata?: JsonObject;
}

interface Output {
  readonly Value: unknown;
  readonly Export?: { readonly Name: unknown };
}

export interface Template {
  readonly Resources?: Record<string, Resource>;
  readonly Parameters?: Record<string, { readonly Type?: string; readonly Default?: unknown }>;
  readonly Outputs?: Record<string, Output>;
}

/** The value of a `Ref`, or with `attribute`, of a `Fn::GetAtt`. */
export type Lookup = (name: string, attribute?: string) => string;

/** More intrinsic functions, by name, and what to make of the dynamic references in a text. */
export interface Extensions {
  readonly [name: `Fn::${string}`]: (parameters: unknown[]) => unknown;
  readonly text?: (text: string) => string;
}

export function partOf(resource: Resource | undefined): PartMetadata | undefined {
  return resource?.Metadata?.[MARKER] as PartMetadata | undefined;
}

export function resourcesOf({ Resources = {} }: Template, ...types: string[]): [string, Resource][] {
  return Object.entries(Resources).filter(([, { Type }]) => types.length === 0 || types.includes(Type));
}

/** A resource's ARN or name reads as its logical id. A log group's ARN ends in a wildcard for its streams. */
export function symbolic({ Resources = {} }: Template): Lookup {
  return (name, attribute) => {
    if (!Resources[name]) return `<${name}>`;
    return Resources[name].Type === 'AWS::Logs::LogGroup' && attribute === 'Arn' ? `${name}:*` : name;
  };
}

/** Works out the intrinsic functions that CDK emits. Any other becomes whatever `lookup` makes of its name. */
export function evaluate<T = JsonObject>(value: unknown, lookup: Lookup, more: Extensions = {}): T {
  if (typeof value === 'string' && more.text) return more.text(value) as T;
  if (Array.isArray(value)) return value.map((item) => evaluate(item, lookup, more)) as T;
  if (!isObject(value)) return value as T;
  const entries = Object.entries(value).map(([key, member]) => [key, evaluate<unknown>(member, lookup, more)] as const);
  const [[name = '', argument] = []] = entries;
  const isCall = entries.length === 1 && /^(Ref$|Fn::)/.test(name);
  if (!isCall) return Object.fromEntries(entries) as T;
  const parameters = [argument].flat();
  return (more[name as `Fn::${string}`]?.(parameters) ?? call(name, parameters, lookup)) as T;
}

function call(name: string, [first, second]: unknown[], lookup: Lookup): unknown {
  const text = String(first);
  switch (name) {
    case 'Ref':
      return lookup(text);
    case 'Fn::GetAtt':
      return lookup(text, String(second));
    case 'Fn::Join':
      return [second].flat().join(text);
    case 'Fn::Split':
      return String(second).split(text);
    case 'Fn::Select':
      return [second].flat()[Number(first)] ?? '';
    case 'Fn::Sub':
      return text.replace(/\$\{([\w:]+)(?:\.([\w.]+))?\}/g, (_, id: string, attribute?: string) =>
        isObject(second) && id in second ? String(second[id]) : lookup(id, attribute),
      );
    default:
      return lookup(`${name} ${text}`);
  }
}
