import { UserError } from '../core/errors';
import { isObject } from '../core/protocol/exact-json';
import type { ResourceAddress, SynthesizedStack } from './assembly/read-assembly';
import { References } from './assembly/references';
import { evaluate, type Resource } from './assembly/template';
import type { GivenValues } from './given-values';
import { localNames, PSEUDO_PARAMETERS, secretValueName } from './local-names';

/** Stands before the name of a value that nobody gave. */
const NOT_LOCAL = 'not-run-locally:';

const SSM_REFERENCE = /\{\{resolve:ssm(?:-secure)?:([^:}]+)(?::\d+)?\}\}/g;
const SECRET_REFERENCE =
  /\{\{resolve:secretsmanager:((?:arn:(?:[^:}]*:){5})?[^:}]+)(?::[^:}]*(?::([^:}]*))?)?[^}]*\}\}/g;

/** The stack that `gvhook dev` runs, with the rest of its app and what the user gave. */
export interface LocalApp {
  readonly stack: SynthesizedStack;
  readonly allStacks: readonly SynthesizedStack[];
  readonly values: GivenValues;
  /** Rebuilt code, in place of the stack's own assets. */
  readonly assets?: SynthesizedStack['assets'];
}

export interface Resolved<T> {
  readonly value: T;
  /** The names of the values that it needs and nobody gave. */
  readonly lacks: readonly string[];
}

/** Works out a template's values on this machine, and keeps track of what that takes. */
export class LocalValues {
  /** The keys of the resources that have been referred to. */
  readonly referred = new Set<string>();
  private lacking = new Set<string>();
  private readonly concrete: References;
  private readonly symbolic: References;

  constructor(
    private readonly app: LocalApp,
    private readonly endpoint: string,
  ) {
    const common = {
      given: (name: string) => app.values.get(name),
      unknown: (name: string, stack: SynthesizedStack, valueName: string) =>
        name === 'AWS::StackName' ? stack.name : (PSEUDO_PARAMETERS[name] ?? this.lack(valueName)),
    };
    this.symbolic = new References(app.allStacks, { ...common, resource: (address) => this.keyOf(address) });
    this.concrete = new References(app.allStacks, {
      ...common,
      resource: (address, attribute, references) => this.attribute(address, attribute, references),
    });
    this.referred.clear();
  }

  /** Names a resource among those of all stacks. */
  keyOf({ stack, id }: ResourceAddress): string {
    return stack === this.app.stack ? id : `${stack.path.replaceAll('/', '.')}.${id}`;
  }

  /** A resource's `Ref`, or one of its attributes. */
  nameOf({ stack, id }: ResourceAddress, attribute?: string): Resolved<string> {
    return this.resolve(stack, attribute ? { 'Fn::GetAtt': [id, attribute] } : { Ref: id });
  }

  resolve<T>(stack: SynthesizedStack, value: unknown): Resolved<T> {
    // A dynamic reference may be joined from parts, so it is whole only after the first pass.
    return this.tracked(() =>
      evaluate<T>(this.concrete.resolve(stack, value), (name) => name, { text: (text) => this.fillIn(text) }),
    );
  }

  /** As `resolve`, but a reference to a resource reads as its key. */
  resolveToKeys<T>(stack: SynthesizedStack, value: unknown): Resolved<T> {
    return this.tracked(() => this.symbolic.resolve<T>(stack, value));
  }

  /** Whether the conditions of the resource, and of the stacks that it is nested in, hold. */
  exists({ stack, id }: ResourceAddress): Resolved<boolean> {
    const holds = ({ stack, id }: ResourceAddress): boolean => {
      const condition = stack.template.Resources?.[id]?.Condition;
      return (!condition || this.concrete.holds(stack, condition)) && (!stack.parent || holds(stack.parent));
    };
    return this.tracked(() => holds({ stack, id }));
  }

  private tracked<T>(work: () => T): Resolved<T> {
    this.lacking = new Set();
    const value = work();
    // A function such as Fn::FindInMap has no result for want of its arguments, and those are what to ask for.
    const causes = [...this.lacking].filter((name) => !name.startsWith('Fn::'));
    return { value, lacks: causes.length > 0 ? causes : [...this.lacking] };
  }

  private attribute(address: ResourceAddress, attribute: string | undefined, references: References): string {
    const { stack, id } = address;
    const key = this.keyOf(address);
    const resource = stack.template.Resources?.[id] as Resource;
    const property = (name: string): string | undefined => references.resolve(stack, resource.Properties?.[name]);
    this.referred.add(key);
    // The CDK's way to write a list that only a deploy knows as JSON.
    if (resource.Type === 'Custom::AWSCDKCfnJsonStringify') return JSON.stringify(property('Value'));
    if (resource.Type === 'AWS::SSM::Parameter' && attribute === 'Value') return String(property('Value'));
    const names = localNames(resource, {
      stackName: stack.name,
      key,
      logicalId: id,
      property,
      endpoint: this.endpoint,
    });
    return names[attribute ?? 'Ref'] ?? this.given(attribute ? `${key}.${attribute}` : key);
  }

  private fillIn(text: string): string {
    return text
      .replace(SSM_REFERENCE, (_, name: string) => this.given(`ssm:${name}`))
      .replace(SECRET_REFERENCE, (_, secretId: string, field?: string) => {
        const name = secretValueName(secretId);
        const secret = this.given(name);
        return field && this.app.values.has(name) ? fieldOf(secret, field, name) : secret;
      });
  }

  private given(name: string): string {
    return this.app.values.get(name) ?? this.lack(name);
  }

  private lack(name: string): string {
    this.lacking.add(name);
    return NOT_LOCAL + name;
  }
}

function fieldOf(secret: string, field: string, name: string): string {
  try {
    const fields: unknown = JSON.parse(secret);
    if (isObject(fields) && field in fields) return String(fields[field]);
  } catch {
    // Reported below, without the parser's message, which would quote the secret.
  }
  throw new UserError(`The value of ${name} must be a JSON object with the field "${field}".`);
}
