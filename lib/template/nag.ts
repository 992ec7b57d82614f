// Tells cdk-nag why one of its rules does not apply. An acknowledgement reaches all that is under its construct, so each
// is given to one that holds nothing of the user's.
import { AspectPriority, Aspects, type CfnResource, Validations } from 'aws-cdk-lib';
import type { IRole, Policy } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';

const COMPLIANCE_PACKS = ['HIPAA.Security', 'NIST.800.53.R4', 'NIST.800.53.R5', 'PCI.DSS.321'];

/** The AwsSolutions pack names a rule like `SQS3`. The other packs share names like `LambdaDLQ`. */
export function explainToNag(construct: Construct, rules: readonly string[], reason: string): void {
  for (const rule of rules) {
    for (const pack of /^[A-Z]+\d/.test(rule) ? ['AwsSolutions'] : COMPLIANCE_PACKS)
      Validations.of(construct).acknowledge({ id: `${pack}-${rule}`, reason });
  }
}

export function explainInlinePolicy(policy: Policy): void {
  const reason = "It names this receiver's own resources for one role, and must not be attachable to anyone else.";
  explainToNag(policy, ['IAMNoInlinePolicy'], reason);
}

/** Call it once the role has all our statements. It acknowledges nothing if the user adds one. */
export function explainDefaultPolicy(role: IRole): void {
  const policy = role.node.findChild('DefaultPolicy') as Policy;
  const ours = policy.document.statementCount;
  const visit = (node: Construct): void => {
    if (node === policy && policy.document.statementCount === ours) explainInlinePolicy(policy);
  };
  Aspects.of(policy).add({ visit }, { priority: AspectPriority.READONLY });
}

/** The same for cfn-lint, whose suppressions are in the template. */
export function explainToLint(construct: Construct, rule: string): void {
  (construct.node.defaultChild as CfnResource).addMetadata('cfn-lint', { config: { ignore_checks: [rule] } });
}
