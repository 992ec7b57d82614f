import { App, Validations } from 'aws-cdk-lib';
import {
  AwsSolutionsChecks,
  HIPAASecurityChecks,
  NIST80053R4Checks,
  NIST80053R5Checks,
  PCIDSS321Checks,
} from 'cdk-nag';
import { GovernedStack } from './stack';

const app = new App();
new GovernedStack(app, 'relaydesk-governed');

const PACKS = [AwsSolutionsChecks, HIPAASecurityChecks, NIST80053R4Checks, NIST80053R5Checks, PCIDSS321Checks];
Validations.of(app).addPlugins(...PACKS.map((Pack) => new Pack(app)));
