import type { JsonObject } from '../../../core/protocol/exact-json';
import type { PartMetadata } from '../../../core/settings';
import type { ResourceAddress, SynthesizedStack } from '../../../local/assembly/read-assembly';
import { References } from '../../../local/assembly/references';
import { partOf, resourcesOf } from '../../../local/assembly/template';

export interface ViewedResource extends ResourceAddress {
  /** Its logical id, after its stack's path unless that is the audited stack. */
  readonly name: string;
  readonly type: string;
  /** A reference to a resource reads as that resource's `name`, and what only a deploy knows as `<name>`. */
  readonly properties: JsonObject;
  /** Set on the parts of the audited stack's receivers. */
  readonly mark?: PartMetadata;
}

/** The resources of the whole app, as they look from one stack. */
export class AppView {
  /** The nested stacks whose templates are not in the assembly. */
  readonly unseenStacks: readonly string[];
  private readonly resources = new Map<string, ViewedResource>();

  constructor(
    readonly home: SynthesizedStack,
    allStacks: readonly SynthesizedStack[],
  ) {
    const nameOf = ({ stack, id }: ResourceAddress): string => (stack === home ? id : `${stack.path}/${id}`);
    const references = new References(allStacks, {
      resource: (address, attribute) => {
        // A log group's ARN ends in a wildcard for its streams.
        const isLogGroup = address.stack.template.Resources?.[address.id]?.Type === 'AWS::Logs::LogGroup';
        return nameOf(address) + (isLogGroup && attribute === 'Arn' ? ':*' : '');
      },
      unknown: (id, stack) => `<${id.startsWith('AWS::Stack') ? nameOf({ stack, id }) : id}>`,
      // The condition may go either way, so both count.
      either: (_, whenTrue, whenFalse) => [whenTrue, whenFalse],
    });
    // Another account needs a resource policy here to admit it, and that policy is reported.
    const inAccount = allStacks.filter(({ account }) => !account || !home.account || account === home.account);
    for (const stack of inAccount) {
      for (const [id, resource] of resourcesOf(stack.template)) {
        const name = nameOf({ stack, id });
        const properties = references.resolve(stack, resource.Properties ?? {});
        const mark = stack === home ? partOf(resource) : undefined;
        this.resources.set(name, { stack, id, name, type: resource.Type, properties, mark });
      }
    }
    this.unseenStacks = this.ofType('AWS::CloudFormation::Stack')
      .filter((resource) => !references.nestedAt(resource))
      .map(({ name }) => name);
  }

  named(name: unknown): ViewedResource | undefined {
    return this.resources.get(String(name));
  }

  ofType(...types: string[]): ViewedResource[] {
    return [...this.resources.values()].filter(({ type }) => types.includes(type));
  }

  parts(): ViewedResource[] {
    return [...this.resources.values()].filter(({ mark }) => mark);
  }
}
