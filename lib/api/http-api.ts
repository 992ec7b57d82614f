import { CfnIntegration, CfnRoute, type CfnStage, HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { FilterPattern, type LogGroup, type MetricFilter } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { MARKER } from '../../core/settings';
import { METRIC_NAMESPACE } from '../../core/telemetry';
import { receiverName } from '../functions/functions';
import { createLogGroup } from '../monitoring/logs';
import type { WebhookReceiverProps } from '../props';
import { explainToNag } from '../template/nag';
import { type Endpoint, NO_AUTHORIZER, throttleLimits } from './endpoint';

const STAGE = '$default';

/** The access log holds no header, query or body, since any caller can put what they like in those. */
const ACCESS_LOG_FORMAT = JSON.stringify({
  requestId: '$context.requestId',
  time: '$context.requestTime',
  ip: '$context.identity.sourceIp',
  route: '$context.routeKey',
  status: '$context.status',
  latency: '$context.responseLatency',
  error: '$context.error.responseType',
});

export function createHttpEndpoint(
  scope: Construct,
  props: WebhookReceiverProps,
  path: string,
  receiver: IFunction,
): Endpoint {
  const endpoint = props.api
    ? { apiId: props.api.apiId, stageName: STAGE, httpApi: props.api }
    : createApi(scope, props);
  const integration = new CfnIntegration(scope, 'Integration', {
    apiId: endpoint.apiId,
    integrationType: 'AWS_PROXY',
    integrationUri: receiver.functionArn,
    payloadFormatVersion: '2.0',
  });
  const route = new CfnRoute(scope, 'Route', {
    apiId: endpoint.apiId,
    routeKey: `POST ${path}`,
    target: `integrations/${integration.ref}`,
  });
  explainToNag(route, ['APIG4'], NO_AUTHORIZER);
  route.node.addValidation({ validate: () => routeClashes(route) });
  return endpoint;
}

function routeClashes(route: CfnRoute): string[] {
  const routes = route.node.root.node.findAll().filter((other): other is CfnRoute => other instanceof CfnRoute);
  const first = routes.find(({ apiId, routeKey }) => apiId === route.apiId && routeKey === route.routeKey);
  return first === route ? [] : [`${first?.node.path} already has ${route.routeKey} on this API. Set another path.`];
}

function createApi(scope: Construct, props: WebhookReceiverProps): Endpoint {
  const httpApi = new HttpApi(scope, 'Api', { apiName: receiverName(scope) });
  // Outside /aws/vendedlogs/, each group takes room in a policy that the account shares, and the stage fails once that is
  // full. The API's id keeps the name apart from that of a group which an earlier stack has left.
  const accessLogs = createLogGroup(scope, 'ApiLogs', props, `/aws/vendedlogs/${MARKER}/${httpApi.apiId}`);
  const stage = httpApi.defaultStage?.node.defaultChild as CfnStage;
  stage.defaultRouteSettings = throttleLimits(props.throttle);
  stage.accessLogSettings = { destinationArn: accessLogs.logGroupArn, format: ACCESS_LOG_FORMAT };

  const throttled = countThrottled(scope, accessLogs);
  // A stack may have older lines in this group. It cannot be renamed, so it stays beside the one that is written to.
  countThrottled(scope, createLogGroup(scope, 'AccessLogs', props));
  return {
    apiId: httpApi.apiId,
    stageName: STAGE,
    stage,
    httpApi,
    serverErrors: httpApi.metricServerError(),
    throttled: throttled.metric({ statistic: 'Sum' }),
  };
}

/**
 * An HTTP API has no metric for 429s, so they are counted in the access log. A log filter's metric cannot have a fixed
 * dimension, so the metric's name says which receiver it is for.
 */
function countThrottled(scope: Construct, accessLogs: LogGroup): MetricFilter {
  return accessLogs.addMetricFilter('Throttled', {
    filterPattern: FilterPattern.stringValue('$.status', '=', '429'),
    metricNamespace: METRIC_NAMESPACE,
    metricName: `Throttled/${receiverName(scope)}`,
  });
}
