// The process that one instance of a function runs in: it loads a bundle as Lambda does and answers invocations.
import { randomBytes, randomUUID } from 'node:crypto';
import { InvokeStore, InvokeStoreBase } from '@aws/lambda-invoke-store';
import { namedError } from '../../core/on-error';
import { errorText } from '../../core/stream/error-text';
import { ERROR_LISTENER, type ErrorListener } from '../../core/user-errors';
import { type LambdaHandler, loadHandler } from './load-handler';
import { explainMissingPackages } from './missing-packages';
import { describeThrown } from './thrown';

export interface Invocation {
  readonly event: unknown;
  readonly deadline: number;
  readonly functionArn: string;
}

export type InvocationResult =
  | { readonly result: unknown; readonly error?: never }
  | {
      readonly error: string;
      /** Lambda's name for a failure outside the function's code. */
      readonly errorType?: string;
      readonly failedToLoad?: true;
      readonly notRun?: true;
    };

const { env } = process;
const explainIfMissing = explainMissingPackages(String(process.argv[2]));
// Lambda leaves it in `globalThis.awslambda` before any code is loaded.
const invokeStore = InvokeStore.getInstanceAsync();

/** What the handler threw in place of the last error that was shown. */
let shown: unknown;
const show: ErrorListener = (error, replacement) => {
  if (replacement) shown = replacement;
  process.send?.(describeThrown(error));
};
Object.assign(globalThis, { [ERROR_LISTENER]: show });

// As in Lambda, the error is both logged and the invocation's answer.
const bundle = invokeStore
  .then(() => loadHandler(String(env.LAMBDA_TASK_ROOT), String(env._HANDLER)))
  .then(
    (handler) => ({ handler }),
    (error: unknown) => {
      console.error(error);
      explainIfMissing(error);
      return { error: errorText(error), failedToLoad: true as const };
    },
  );

void bundle.then(() => process.send?.('loaded'));

async function invoke(handler: LambdaHandler, { event, deadline, functionArn }: Invocation): Promise<InvocationResult> {
  env._X_AMZN_TRACE_ID = newTraceHeader();
  const context = {
    awsRequestId: randomUUID(),
    invokedFunctionArn: functionArn,
    xRayTraceId: env._X_AMZN_TRACE_ID,
    functionName: env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    logGroupName: env.AWS_LAMBDA_LOG_GROUP_NAME,
    logStreamName: env.AWS_LAMBDA_LOG_STREAM_NAME,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  const { REQUEST_ID, X_RAY_TRACE_ID } = InvokeStoreBase.PROTECTED_KEYS;
  const ids = { [REQUEST_ID]: context.awsRequestId, [X_RAY_TRACE_ID]: context.xRayTraceId };
  try {
    return asJson(await (await invokeStore).run(ids, () => handler(event, context)));
  } catch (error) {
    if (!shown || error !== shown) show(error);
    return { error: errorText(error) };
  }
}

/** Sampled only if the function is given a daemon. X-Ray's SDK would otherwise send to whatever has its default port. */
function newTraceHeader(): string {
  const hex = (bytes: number): string => randomBytes(bytes).toString('hex');
  const time = Math.floor(Date.now() / 1000).toString(16);
  return `Root=1-${time}-${hex(12)};Parent=${hex(8)};Sampled=${env.AWS_XRAY_DAEMON_ADDRESS ? 1 : 0}`;
}

function asJson(result: unknown): InvocationResult {
  try {
    return { result: JSON.parse(JSON.stringify(result) ?? 'null') };
  } catch (cause) {
    const error = namedError('Runtime.JSONStringifyError', `The result is not JSON. ${errorText(cause)}`);
    show(error);
    return { error: error.message, errorType: error.name };
  }
}

process.on('message', async (invocation: Invocation) => {
  const loaded = await bundle;
  process.send?.('error' in loaded ? loaded : await invoke(loaded.handler, invocation));
});
// `gvhook dev` is gone, perhaps killed. An exit would wait for any debugger, and keep its port.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
