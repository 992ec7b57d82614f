export { type TestedEvent, type TestOptions, type TestProcessor, testProcessor } from './processor/test-processor';
export { type EventOverrides, subscriptionEvent } from './protocol/example';
