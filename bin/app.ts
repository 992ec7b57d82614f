import { App } from 'aws-cdk-lib';
import { addContextStacks } from '../lib/config/context-stacks';

addContextStacks(new App());
