import { Annotations, CfnResource, Stack } from 'aws-cdk-lib';
import type { CfnFunction, Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';

/** Lambda measures the variables as one JSON object, with its quotes and escapes. */
const MAX_BYTES = 4096;

/** The shortest and the longest that a value can be. */
type Bound = 'least' | 'most';

const PSEUDO: Record<string, Record<Bound, number>> = {
  'AWS::AccountId': { least: 12, most: 12 },
  'AWS::Region': { least: 'us-east-1'.length, most: 'ap-southeast-1'.length },
  'AWS::Partition': { least: 'aws'.length, most: 'aws-us-gov'.length },
  'AWS::URLSuffix': { least: 'amazonaws.com'.length, most: 'amazonaws.com.cn'.length },
};

/** A queue's URL has its region, its account and a name of up to 80 characters. */
const QUEUE_URL: Record<Bound, number> = { least: 50, most: 140 };

/** Nothing says how long a parameter or an import is. Few names and ARNs are longer than this. */
const UNKNOWN: Record<Bound, number> = { least: 0, most: 256 };

/**
 * Fails the synth when the variables cannot fit, and warns when that depends on values that only a deploy knows. It runs
 * last, so it also sees those from `addEnvironment`.
 */
export function checkEnvironmentSize(lambda: LambdaFunction, fix: string): void {
  const validate = (): string[] => {
    const stack = Stack.of(lambda);
    const { variables = {} } = stack.resolve((lambda.node.defaultChild as CfnFunction).environment) ?? {};
    const bytes = (bound: Bound): number => {
      const entries = Object.entries(variables).map(([name, value]) => [name, standIn(stack, value, bound)]);
      return Buffer.byteLength(JSON.stringify(Object.fromEntries(entries)));
    };
    const [least, most] = [bytes('least'), bytes('most')];
    const limit = `bytes as JSON, and Lambda allows ${MAX_BYTES}. ${fix}`;
    if (least > MAX_BYTES) return [`The environment takes at least ${least} ${limit}`];
    if (most > MAX_BYTES) {
      const message = `Once the deploy has filled in its values, the environment may take ${most} ${limit}`;
      Annotations.of(lambda).addWarningV2('goodvision-webhooks:environmentSize', message);
    }
    return [];
  };
  lambda.node.addValidation({ validate });
}

/** Text as long as the value will be. */
function standIn(stack: Stack, value: unknown, bound: Bound): string {
  if (typeof value !== 'object') {
    return String(value).replace(/\{\{resolve:.*?\}\}/g, 'x'.repeat(UNKNOWN[bound]));
  }
  const { Ref, 'Fn::Join': join } = Object(value);
  if (Array.isArray(join?.[1])) return join[1].map((part: unknown) => standIn(stack, part, bound)).join(join[0]);
  return 'x'.repeat((PSEUDO[Ref] ?? generatedName(stack, Ref) ?? UNKNOWN)[bound]);
}

/** CloudFormation names a table `<stack>-<logical id>-<12 or 13 characters>`, and cuts that to fit 255. */
function generatedName(stack: Stack, logicalId: string | undefined): Record<Bound, number> | undefined {
  const isNamed = (each: unknown): each is CfnResource =>
    CfnResource.isCfnResource(each) && each.stack === stack && stack.resolve(each.logicalId) === logicalId;
  const resource = logicalId && stack.node.findAll().find(isNamed);
  if (!resource) return undefined;
  if (resource.cfnResourceType === 'AWS::SQS::Queue') return QUEUE_URL;
  if (resource.cfnResourceType !== 'AWS::DynamoDB::Table' || stack.resolve(Object(resource).tableName))
    return undefined;
  const length = (stackName: number, suffix: number): number =>
    Math.min(stackName + logicalId.length + suffix + 2, 255);
  // A nested stack's own name is generated too, and has at most 128 characters.
  const [least, most] = stack.nested ? [1, 128] : [stack.stackName.length, stack.stackName.length];
  return { least: length(least, 12), most: length(most, 13) };
}
