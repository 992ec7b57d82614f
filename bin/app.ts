import { App } from 'aws-cdk-lib';
import { addContextStacks } from '../lib/context-stacks';

addContextStacks(new App());
