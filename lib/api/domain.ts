import { CfnOutput } from 'aws-cdk-lib';
import { CfnApiMapping, DomainName } from 'aws-cdk-lib/aws-apigatewayv2';
import { Certificate, CertificateValidation } from 'aws-cdk-lib/aws-certificatemanager';
import { ARecord, RecordTarget } from 'aws-cdk-lib/aws-route53';
import { ApiGatewayv2DomainProperties } from 'aws-cdk-lib/aws-route53-targets';
import type { Construct } from 'constructs';
import type { DomainProps } from '../props';
import type { Endpoint } from './endpoint';

/** Returns the origin. This kind of domain can map to an HTTP or a REST API, so adding `webAcl` later keeps it. */
export function createDomain(scope: Construct, props: DomainProps, { apiId, stageName, stage }: Endpoint): string {
  const { domainName, hostedZone } = props;
  const certificate =
    props.certificate ??
    new Certificate(scope, 'Certificate', { domainName, validation: CertificateValidation.fromDns(hostedZone) });
  const domain = new DomainName(scope, 'Domain', { domainName, certificate });
  const mapping = new CfnApiMapping(scope, 'DomainMapping', { apiId, domainName: domain.name, stage: stageName });
  if (stage) mapping.node.addDependency(stage);

  if (hostedZone) {
    const alias = new ApiGatewayv2DomainProperties(domain.regionalDomainName, domain.regionalHostedZoneId);
    new ARecord(scope, 'DomainRecord', {
      zone: hostedZone,
      recordName: `${domainName}.`,
      target: RecordTarget.fromAlias(alias),
    });
  } else {
    new CfnOutput(scope, 'DomainTarget', {
      value: domain.regionalDomainName,
      description: 'Point a CNAME record here',
    });
  }
  return `https://${domainName}`;
}
