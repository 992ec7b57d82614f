// `cdk deploy` prints every output's value, so a `Deployment` is kept in a resource's metadata, where CloudFormation
// fills in the names too. The description of the URL's output, which is not printed, says which resource that is.

/** The metadata key whose value is a `Deployment` as JSON text. */
export const DEPLOYMENT_KEY = 'goodvision-webhooks:deployment';

export function describeUrlOutput(logicalId: string): string {
  return `The callback URL for the GoodVision Console (gvhook reads the metadata of ${logicalId})`;
}

/** The logical id in a description that `describeUrlOutput` made. */
export function resourceNamedIn(description = ''): string | undefined {
  return /\(gvhook reads the metadata of (\w+)\)$/.exec(description)?.[1];
}
