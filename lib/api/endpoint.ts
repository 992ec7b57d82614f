import { ArnFormat, Stack } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import { CfnPermission, type IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { ThrottleProps } from '../props';

/** The receiver's route, on an HTTP API or a REST API. */
export interface Endpoint {
  readonly apiId: string;
  readonly stageName: string;
  /** The stage, which a domain's mapping must wait for. Absent on a shared API, whose stage we do not create. */
  readonly stage?: Construct;
  readonly httpApi?: IHttpApi;
  /** Absent on a shared API, whose metrics count other routes too. */
  readonly serverErrors?: IMetric;
  /** Requests that API Gateway turned away itself. */
  readonly throttled?: IMetric;
}

export const NO_AUTHORIZER = 'GoodVision sends no AWS or OAuth credential. The receiver checks its HMAC signature.';

export function throttleLimits({ rateLimit, burstLimit }: ThrottleProps = { rateLimit: 500 }): {
  throttlingRateLimit: number;
  throttlingBurstLimit: number;
} {
  // 1,250 is an account's whole burst quota in the smaller regions, and a stage may not ask for more.
  return { throttlingRateLimit: rateLimit, throttlingBurstLimit: burstLimit ?? Math.min(2 * rateLimit, 1250) };
}

export function gatewayOrigin(scope: Construct, { apiId, stageName, httpApi }: Endpoint): string {
  const { region, urlSuffix } = Stack.of(scope);
  return `https://${apiId}.execute-api.${region}.${urlSuffix}${httpApi ? '' : `/${stageName}`}`;
}

/** Lets API Gateway invoke the receiver from this stage, method and path only. CDK's integrations allow any stage. */
export function letRouteInvoke(
  scope: Construct,
  { apiId, stageName }: Endpoint,
  path: string,
  receiver: IFunction,
): void {
  new CfnPermission(scope, 'RoutePermission', {
    action: 'lambda:InvokeFunction',
    functionName: receiver.functionArn,
    principal: 'apigateway.amazonaws.com',
    sourceArn: Stack.of(scope).formatArn({
      service: 'execute-api',
      resource: apiId,
      resourceName: `${stageName}/POST${path}`,
      arnFormat: ArnFormat.SLASH_RESOURCE_NAME,
    }),
  });
}
