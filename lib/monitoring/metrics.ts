import { Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../../core/telemetry';
import { receiverName } from '../functions/functions';

/** A metric that the handlers emit. By default, its sum over five minutes. */
export function ownMetric(scope: Construct, metricName: MetricName, options?: MetricOptions): Metric {
  const dimensionsMap = { [METRIC_DIMENSION]: receiverName(scope) };
  return new Metric({ namespace: METRIC_NAMESPACE, metricName, dimensionsMap, statistic: 'Sum', ...options });
}
