import { isObject, type JsonObject } from '../../core/protocol/exact-json';
import { MARKER, type PartMetadata } from '../../core/settings';

export interface Resource<Properties = JsonObject> {
  readonly Type: string;
  readonly Properties?: Properties;
  readonly Metadata?: JsonObject;
}

export interface Template {
  readonly Resources?: Record<string, Resource>;
  readonly Parameters?: Record<string, { readonly Default?: unknown }>;
}

/** The value of a `Ref`, or with `attribute`, of a `Fn::GetAtt`. */
export type Lookup = (name: string, attribute?: string) => string;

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
export function evaluate<T = JsonObject>(value: unknown, lookup: Lookup): T {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, lookup)) as T;
  if (!isObject(value)) return value as T;
  const entries = Object.entries(value).map(([key, member]) => [key, evaluate<unknown>(member, lookup)] as const);
  const [[name = '', argument] = []] = entries;
  const isCall = entries.length === 1 && /^(Ref$|Fn::)/.test(name);
  return (isCall ? call(name, [argument].flat(), lookup) : Object.fromEntries(entries)) as T;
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
