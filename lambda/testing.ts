export { type EventOverrides, subscriptionEvent } from '../core/protocol/example';
export { type TestedEvent, type TestOptions, type TestProcessor, testProcessor } from './processor/test-processor';
