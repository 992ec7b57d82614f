import { Stack } from 'aws-cdk-lib';
import { BUNDLING_STACKS } from 'aws-cdk-lib/cx-api';
import type { Construct } from 'constructs';
import { CHOSEN_STACK } from '../../core/settings';

/**
 * `gvhook dev` bundles one stack, which the user may choose by its name, or leave to be the first with a receiver. Only
 * the running app knows which that is, so here it joins the CDK's list of stacks to bundle.
 */
export function bundleIfChosen(scope: Construct): void {
  const chosen: string | undefined = scope.node.tryGetContext(CHOSEN_STACK);
  const paths: string[] | undefined = scope.node.tryGetContext(BUNDLING_STACKS);
  if (chosen === undefined || !paths) return;
  let stack = Stack.of(scope);
  while (stack.nestedStackParent) stack = stack.nestedStackParent;
  if (stack.bundlingRequired || (chosen ? stack.stackName !== chosen : paths.length > 0)) return;
  paths.push(stack.node.path);
  stack.node.addMetadata(CHOSEN_STACK, true);
}
