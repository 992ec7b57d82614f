/** A failure that the user can put right. Its message is the whole report, so it ends with the fix. */
export class UserError extends Error {
  static override readonly name: string = 'UserError';
}

/** No AWS credentials could be had. */
export class CredentialsError extends UserError {}

/** An AWS call that failed. Its message is ours and names no data; the SDK's error is the `cause`. */
export class AwsCallError extends Error {
  override readonly name = 'AwsCallError';
  /** The name of the SDK's error, or the code of the network's. */
  readonly reason: string;
  /** KMS refused. A service reports that under its own action, often as a plain denial. */
  readonly concernsKey: boolean;

  constructor(
    readonly action: string,
    cause: Error & { code?: string },
  ) {
    // The SDK also calls a broken connection a TimeoutError.
    const isBroken = cause.code === 'ECONNRESET' || cause.code === 'EPIPE';
    const reason = (cause.name === 'Error' || isBroken) && cause.code ? cause.code : cause.name;
    super(`${action} failed: ${reason}`, { cause });
    this.reason = reason;
    this.concernsKey = /^KMS|^(De|En)cryptionFailure/i.test(reason) || /\bKMS\b|\bkms:|\.kms\./.test(cause.message);
  }
}

/** For a batch call that answers 200 although one of its entries failed. */
export function failedEntry(action: string, code: string | undefined): AwsCallError {
  return new AwsCallError(action, Object.assign(new Error(), { code }));
}

/** Compares the name, not the class: each file of the receiver's bundle has its own copy of the class. */
export function isAwsCallError(error: unknown, reason?: string): error is AwsCallError {
  if (!(error instanceof Error) || error.name !== 'AwsCallError') return false;
  return reason === undefined || (error as AwsCallError).reason === reason;
}

export async function awsCall<T>(action: string, reply: Promise<T>): Promise<T> {
  try {
    return await reply;
  } catch (error) {
    throw new AwsCallError(action, error as Error);
  }
}

/** Resolves to undefined if the call fails for this `reason`. Any other failure is thrown. */
export async function undefinedOn<T>(reason: string, reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (isAwsCallError(error, reason)) return undefined;
    throw error;
  }
}

export interface LoggableError {
  readonly error: string;
  readonly frames?: string[];
}

/**
 * An error's class and stack frames. Its message may hold customer data, so that is never logged. The functions are
 * minified, so a class of ours that can get here has a static `name`.
 */
export function loggable(error: unknown): LoggableError {
  try {
    return classAndFrames(error);
  } catch {
    // One of its properties is a getter that throws.
    return { error: typeof error };
  }
}

function classAndFrames(error: unknown): LoggableError {
  if (isAwsCallError(error)) return { error: error.message };
  if (!(error instanceof Error)) return { error: typeof error };
  const stack = String(error.stack);
  const message = String(error.message);
  // The stack starts with the message, which may have lines that look like frames, so only what follows it is read. If
  // the message is not found in the stack, no line is logged.
  const start = stack.indexOf(message && `: ${message}`);
  const lines = start < 0 ? [] : stack.slice(start + message.length).split('\n');
  const frames = lines.slice(1).filter((line) => /^ {4}at .*(:\d+:\d+\)?|<anonymous>\))$/.test(line));
  return { error: error.constructor.name, frames: frames.slice(0, 20).map((frame) => frame.trim()) };
}
