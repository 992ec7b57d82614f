// Ways in which AWS refuses a caller, as faults for an AwsProxy.
import { allowed, spell } from './stacks';

export const awsError = (__type, message = '') => ({ status: 400, body: { __type, message } });

/** Denies what the template does not grant that role, and notes it in `denied`. */
export function asGranted(dev, role, denied = []) {
  const granted = allowed(dev.template(), role);
  return ({ caller, action, input }) => {
    if (caller !== role || /^(sts|cloudformation):/.test(action)) return undefined;
    const name =
      input.TableName ?? input.QueueUrl ?? input.SecretId ?? input.FunctionName ?? Object.keys(input.RequestItems)[0];
    const resource = spell({ Ref: /(\w+)(\.fifo|\.Arn)?$/.exec(name)[1] });
    const call = `${action.replace('SendMessageBatch', 'SendMessage')} on ${resource}${input.IndexName ? `/index/${input.IndexName}` : ''}`;
    return !granted.includes(call) && denied.push(call) && awsError('AccessDeniedException');
  };
}

export function expiredFor(accessKey, message = '') {
  return ({ caller, action }) =>
    caller === accessKey &&
    (action.startsWith('cloudformation')
      ? { status: 403, body: '<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>' }
      : awsError('ExpiredTokenException', message));
}
