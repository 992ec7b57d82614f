import { CfnResource, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { MARKER, type Part, type PartMetadata } from '../../core/settings';

/** A construct's path inside its stack. */
export function idInStack(construct: Construct): string {
  const { scopes } = construct.node;
  const below = scopes.slice(scopes.indexOf(Stack.of(construct)) + 1);
  return below.map((scope) => scope.node.id).join('/');
}

/** Records in a resource's metadata which part of which receiver it is, for `gvhook dev` and `gvhook audit`. */
export function marked<T extends Construct>(receiver: Construct, part: Part, construct: T): T {
  const resource = CfnResource.isCfnResource(construct) ? construct : (construct.node.defaultChild as CfnResource);
  resource.addMetadata(MARKER, { receiver: idInStack(receiver), part } satisfies PartMetadata);
  return construct;
}
