import { isObject, type JsonObject } from '../../core/protocol/exact-json';
import { MARKER, type PartMetadata } from '../../core/settings';

export interface Resource<Properties = JsonObject> {
  readonly Type: string;
  readonly Properties?: Properties;
  readonly Metadata?: JsonObject;
  readonly Condition?: string;
}

interface Output {
  readonly Value: unknown;
  readonly Export?: { readonly Name: unknown };
}

export interface Template {
  readonly Resources?: Record<string, Resource>;
  readonly Parameters?: Record<string, { readonly Type?: string; readonly Default?: unknown }>;
  readonly Outputs?: Record<string, Output>;
  readonly Conditions?: JsonObject;
  readonly Mappings?: Record<string, Record<string, JsonObject | undefined> | undefined>;
}

/** The value of a `Ref`, or with `attribute`, of a `Fn::GetAtt`. */
export type Lookup = (name: string, attribute?: string) => string;

/** More intrinsic functions, by name, and what to make of the dynamic references in a text. */
interface Extensions {
  readonly [name: `Fn::${string}`]: (parameters: unknown[]) => unknown;
  readonly text?: (text: string) => string;
  /** With this, only one branch of an `Fn::If` is worked out, and `AWS::NoValue` leaves a value out. */
  readonly holds?: (condition: string) => boolean;
}

export function partOf(resource: Resource | undefined): PartMetadata | undefined {
  return resource?.Metadata?.[MARKER] as PartMetadata | undefined;
}

export function resourcesOf({ Resources = {} }: Template, ...types: string[]): [string, Resource][] {
  return Object.entries(Resources).filter(([, { Type }]) => types.length === 0 || types.includes(Type));
}

/** Works out the intrinsic functions that CDK emits. Any other becomes whatever `lookup` makes of its name. */
export function evaluate<T = JsonObject>(value: unknown, lookup: Lookup, more: Extensions = {}): T {
  if (typeof value === 'string' && more.text) return more.text(value) as T;
  if (Array.isArray(value))
    return value.map((item) => evaluate(item, lookup, more)).filter((item) => item !== undefined) as T;
  if (!isObject(value)) return value as T;
  if (more.holds && value.Ref === 'AWS::NoValue') return undefined as T;
  if (more.holds && Array.isArray(value['Fn::If'])) {
    const [condition, whenTrue, whenFalse] = value['Fn::If'];
    return evaluate(more.holds(String(condition)) ? whenTrue : whenFalse, lookup, more);
  }
  const entries = Object.entries(value).map(([key, member]) => [key, evaluate<unknown>(member, lookup, more)] as const);
  const [[name = '', argument] = []] = entries;
  const isCall = entries.length === 1 && /^(Ref$|Fn::)/.test(name);
  if (!isCall) return Object.fromEntries(entries.filter(([, member]) => member !== undefined)) as T;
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
    case 'Fn::Base64':
      return Buffer.from(text).toString('base64');
    case 'Fn::Sub':
      return text.replace(/\$\{([\w:]+)(?:\.([\w.]+))?\}/g, (_, id: string, attribute?: string) =>
        isObject(second) && id in second ? String(second[id]) : lookup(id, attribute),
      );
    default:
      return lookup(`${name} ${text}`);
  }
}
