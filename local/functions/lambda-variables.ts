import { LOCAL_REGION } from '../data-folder';

interface FunctionFacts {
  readonly name: string;
  readonly handler: string;
  readonly memorySize: number;
  readonly code: string | undefined;
  /** Of dev's stand-in for AWS. */
  readonly endpoint: string;
}

/** The variables that Lambda sets. Loggers and tracers read them, and some turn themselves off without them. */
export function lambdaVariables({ name, handler, memorySize, code, endpoint }: FunctionFacts): NodeJS.ProcessEnv {
  return {
    TZ: 'UTC',
    LANG: 'en_US.UTF-8',
    AWS_REGION: LOCAL_REGION,
    AWS_DEFAULT_REGION: LOCAL_REGION,
    AWS_EXECUTION_ENV: 'AWS_Lambda_nodejs24.x',
    AWS_LAMBDA_FUNCTION_NAME: name,
    AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(memorySize),
    AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${name}`,
    AWS_LAMBDA_LOG_STREAM_NAME: '1970/01/01/[$LATEST]local',
    // There is no Runtime API here, but some libraries know Lambda by this variable.
    AWS_LAMBDA_RUNTIME_API: new URL(endpoint).host,
    AWS_XRAY_CONTEXT_MISSING: 'LOG_ERROR',
    LAMBDA_TASK_ROOT: code,
    _HANDLER: handler,
  };
}
