import { RemovalPolicies, RemovalPolicy } from 'aws-cdk-lib';
import { receiverStack, skipTemplateValidation } from '../../support/stacks';

skipTemplateValidation();

/** The types of the resources that `cdk destroy` would leave, or fail on. */
function kept({ app }) {
  const resources = Object.values(app.synth().getStackByName('test').template.Resources);
  const stays = ({ DeletionPolicy = 'Delete', Properties }) =>
    DeletionPolicy !== 'Delete' || Properties?.DeletionProtectionEnabled;
  return [...new Set(resources.filter(stays).map(({ Type }) => Type))].sort();
}

test('tables, secrets and logs are kept by default', () => {
  expect(kept(receiverStack())).toEqual(['AWS::DynamoDB::Table', 'AWS::Logs::LogGroup', 'AWS::SecretsManager::Secret']);
});

test('removalPolicy lets a stack be destroyed whole', () => {
  expect(kept(receiverStack({ removalPolicy: RemovalPolicy.DESTROY, encrypted: true }))).toEqual([]);
  expect(kept(receiverStack({ removalPolicy: 'destroy' }))).toEqual([]);
});

test('so does RemovalPolicies.of(stack).destroy()', () => {
  const made = receiverStack();
  RemovalPolicies.of(made.stack).destroy();
  expect(kept(made)).toEqual([]);
});

test('a policy that tables do not have is refused', () => {
  expect(() => receiverStack({ removalPolicy: RemovalPolicy.SNAPSHOT })).toThrow('removalPolicy must be');
});
