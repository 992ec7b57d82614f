import { UserError } from '../../core/errors';
import { isObject, type JsonObject } from '../../core/protocol/exact-json';
import type { ResourceAddress, SynthesizedStack } from './read-assembly';
import { evaluate, resourcesOf } from './template';

/** What references come to, once they have been followed as far as the app's templates go. */
interface Meanings {
  /** A resource's `Ref`, or with `attribute`, its `Fn::GetAtt`. */
  resource(address: ResourceAddress, attribute: string | undefined, references: References): string;
  /** What only a deploy knows: a pseudo parameter, a parameter without a value, or an import from outside the app. */
  unknown(name: string, stack: SynthesizedStack, valueName: string): string;
  /** A value from the user, which goes before the app's own. It is a parameter's id, `ssm:NAME`, `export:NAME` or `output:STACK.NAME`. */
  given?(valueName: string): string | undefined;
  /** An `Fn::If`. Without this, its condition decides. */
  either?(condition: string, whenTrue: unknown, whenFalse: unknown): unknown;
}

/** A value as it is written in a stack's template. */
interface Source {
  readonly stack: SynthesizedStack;
  readonly value: unknown;
}

type Place = Pick<SynthesizedStack, 'account' | 'region'>;

/**
 * Follows references across the templates of an app: exports, stack outputs, a nested stack's parameters and outputs,
 * the CDK's cross-region exports, and SSM parameters that the app itself writes.
 */
export class References {
  /** What one stack offers to others, by kind and name. Stacks in different places may use the same name. */
  private readonly offered = new Map<string, Source[]>();
  private readonly following = new Set<unknown>();

  constructor(
    private readonly stacks: readonly SynthesizedStack[],
    private readonly meanings: Meanings,
  ) {
    for (const stack of stacks) this.collect(stack);
  }

  /** `value`, from the template of `stack`, with each reference in it replaced by its meaning. */
  resolve<T = JsonObject>(stack: SynthesizedStack, value: unknown): T {
    return evaluate<T>(value, (name, attribute) => this.lookUp(stack, name, attribute), {
      holds: this.meanings.either ? undefined : (condition) => this.holds(stack, condition),
      'Fn::If': ([condition, whenTrue, whenFalse]) => this.meanings.either?.(String(condition), whenTrue, whenFalse),
      'Fn::FindInMap': ([map, key, field, options]) =>
        stack.template.Mappings?.[String(map)]?.[String(key)]?.[String(field)] ??
        (this.meanings.either ? undefined : (options as JsonObject | undefined)?.DefaultValue),
      'Fn::ImportValue': ([name]) =>
        this.follow(this.find(`export ${name}`, stack), `Fn::ImportValue ${name}`, stack, `export:${name}`),
      'Fn::GetStackOutput': ([target]) => {
        const { StackName, OutputName, Region = stack.region, RoleArn } = target as Record<string, string | undefined>;
        const account = RoleArn ? /:(\d{12}):/.exec(RoleArn)?.[1] : stack.account;
        const name = `${StackName} ${OutputName}`;
        return this.follow(
          this.find(`output ${name}`, { account, region: Region }),
          `Fn::GetStackOutput ${name}`,
          stack,
          `output:${StackName}.${OutputName}`,
        );
      },
      text: (text) =>
        text.replace(/\{\{resolve:ssm:([^:}]+)(?::\d+)?\}\}/g, (whole, name: string) => {
          const source = this.find(`ssm ${name}`, stack);
          return source ? this.follow(source, name, stack, `ssm:${name}`) : whole;
        }),
    });
  }

  /** Whether one of the stack's `Conditions` is true. */
  holds(stack: SynthesizedStack, condition: string): boolean {
    const isTrue = (test: unknown): boolean => {
      const [[operator, argument] = []] = isObject(test) ? Object.entries(test) : [];
      const operands = [argument].flat();
      if (operator === 'Condition') return this.holds(stack, String(argument));
      if (operator === 'Fn::Not') return !isTrue(operands[0]);
      if (operator === 'Fn::And') return operands.every(isTrue);
      if (operator === 'Fn::Or') return operands.some(isTrue);
      if (operator !== 'Fn::Equals') return String(this.resolve(stack, test)) === 'true';
      const [one, other] = operands.map((operand) => String(this.resolve(stack, operand)));
      return one === other;
    };
    return isTrue(stack.template.Conditions?.[condition]);
  }

  /** The stack that an `AWS::CloudFormation::Stack` deploys, if its template is in the assembly. */
  nestedAt({ stack, id }: ResourceAddress): SynthesizedStack | undefined {
    return this.stacks.find(({ parent }) => parent?.stack === stack && parent.id === id);
  }

  private collect(stack: SynthesizedStack): void {
    const offer = (key: string, value: unknown): void => {
      this.offered.set(key, [...(this.offered.get(key) ?? []), { stack, value }]);
    };
    const named = (name: unknown): string => this.resolve<string>(stack, name);
    for (const [id, { Value, Export }] of Object.entries(stack.template.Outputs ?? {})) {
      offer(`output ${stack.name} ${id}`, Value);
      if (Export) offer(`export ${named(Export.Name)}`, Value);
    }
    for (const [, { Type, Properties = {} }] of resourcesOf(stack.template)) {
      if (Type === 'AWS::SSM::Parameter' && Properties.Name) offer(`ssm ${named(Properties.Name)}`, Properties.Value);
      if (Type !== 'Custom::CrossRegionExportWriter') continue;
      const { region, exports } = Properties.WriterProps as { region: string; exports: JsonObject };
      for (const [name, value] of Object.entries(exports)) offer(`cross-region ${region} ${name}`, value);
    }
  }

  private lookUp(stack: SynthesizedStack, name: string, attribute?: string): string {
    const type = stack.template.Resources?.[name]?.Type;
    if (!type) return this.parameter(stack, name);
    if (type === 'Custom::CrossRegionExportReader' && attribute) {
      const source = this.find(`cross-region ${stack.region} ${attribute}`, { account: stack.account });
      return this.follow(source, attribute, stack);
    }
    if (type === 'AWS::CloudFormation::Stack' && attribute?.startsWith('Outputs.')) {
      const nested = this.nestedAt({ stack, id: name });
      const output = nested?.template.Outputs?.[attribute.slice('Outputs.'.length)];
      return this.follow(nested && output && { stack: nested, value: output.Value }, `${name}.${attribute}`, stack);
    }
    return this.meanings.resource({ stack, id: name }, attribute, this);
  }

  private parameter(stack: SynthesizedStack, name: string): string {
    const { parent, template, account, region } = stack;
    const pseudo = {
      'AWS::AccountId': account,
      'AWS::Region': region,
      'AWS::StackName': parent ? undefined : stack.name,
    };
    const declared = template.Parameters?.[name];
    const passed = parent?.stack.template.Resources?.[parent.id]?.Properties?.Parameters;
    const source =
      parent && isObject(passed) && name in passed
        ? { stack: parent.stack, value: passed[name] }
        : { stack, value: declared ? declared.Default : pseudo[name as keyof typeof pseudo] };
    const { Type = '' } = declared ?? {};
    const written = source.value === undefined ? undefined : source;
    // Such a parameter holds the name of an SSM parameter, and stands for the value of that.
    const inSsm =
      written && Type.startsWith('AWS::SSM::Parameter::Value') && this.resolve<string>(source.stack, source.value);
    const value = inSsm
      ? this.follow(this.find(`ssm ${inSsm}`, stack), name, stack, `ssm:${inSsm}`)
      : this.follow(written, name, stack);
    const isList = Type.includes('List') && typeof value === 'string';
    // A lookup is typed as text, but `evaluate` passes a list on as it is.
    return isList ? (value.split(',').map((item) => item.trim()) as unknown as string) : value;
  }

  /** Prefers a stack that is surely in that place to one that may be deployed there. */
  private find(key: string, { account, region }: Place): Source | undefined {
    const mayBe = (one?: string, other?: string): boolean => !one || !other || one === other;
    const possible = (this.offered.get(key) ?? []).filter(
      ({ stack }) => mayBe(stack.account, account) && mayBe(stack.region, region),
    );
    return possible.find(({ stack }) => stack.account === account && stack.region === region) ?? possible[0];
  }

  private follow(source: Source | undefined, name: string, from: SynthesizedStack, valueName = name): string {
    const given = this.meanings.given?.(valueName);
    if (given !== undefined) return given;
    if (!source) return this.meanings.unknown(name, from, valueName);
    if (this.following.has(source.value)) throw new UserError(`${name} in the stack ${from.name} refers to itself.`);
    this.following.add(source.value);
    try {
      return this.resolve<string>(source.stack, source.value);
    } finally {
      this.following.delete(source.value);
    }
  }
}
