import { explainAwsError } from '../../core/aws/explain-error';
import { isAwsCallError, UserError } from '../../core/errors';

export function explain(error: unknown): string {
  if (!isAwsCallError(error)) return error instanceof Error ? error.message : String(error);
  // Credentials are renewed inside a call.
  return error.cause instanceof UserError ? error.cause.message : explainAwsError(error);
}
