export {
  type EventOverrides,
  type MembershipOverrides,
  membershipEvent,
  subscriptionEvent,
} from '../core/protocol/example';
export { type SignOptions, signEvent } from '../core/protocol/signer';
export { type TestedEvent, type TestOptions, type TestProcessor, testProcessor } from './processor/test-processor';
