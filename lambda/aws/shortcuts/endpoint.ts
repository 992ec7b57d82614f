import { SERVICES, type Service } from '../services';

/** The commercial regions. China's, GovCloud's and the sovereign ones have other names. */
const ORDINARY_REGION = /^(af|ap|ca|eu|il|me|mx|sa|us)-[a-z]+-\d+$/;

/** A service's endpoint without the SDK and its rules engine, or undefined where only those rules can tell. */
export function knownEndpoint(service: Service, region = process.env.AWS_REGION): URL | undefined {
  const { env } = process;
  const given = env[`AWS_ENDPOINT_URL_${service}`] ?? env.AWS_ENDPOINT_URL;
  if (given) return new URL(given);
  const isVariant = env.AWS_USE_FIPS_ENDPOINT === 'true' || env.AWS_USE_DUALSTACK_ENDPOINT === 'true';
  if (isVariant || !ORDINARY_REGION.test(region ?? '')) return undefined;
  return new URL(`https://${SERVICES[service]}.${region}.amazonaws.com`);
}
