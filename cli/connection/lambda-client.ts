// An import() of the package itself would put all of its commands in the bundle.
export { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
