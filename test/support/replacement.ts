import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ROOT } from './processes';

/** CloudFormation's resource specification, from which `cdk diff` says what will be replaced. */
const SPECIFICATION = JSON.parse(gunzipSync(readFileSync(join(ROOT, 'node_modules/aws-cdk/db.json.gz'))).toString());

/** These replace nothing, but a change overwrites a secret's value, or moves the URL. */
const ALSO_FIXED = ['SecretString', 'GenerateSecretString', 'RouteKey'];

/** The parts of a resource that an upgrade must leave alone, and its indexes. */
export function identityOf({ Type, DeletionPolicy: policy, Properties = {} }) {
  // The two differ only in the deploy that creates the resource, which an upgrade is not.
  const DeletionPolicy = policy === 'RetainExceptOnCreate' ? 'Retain' : policy;
  const { properties } = SPECIFICATION.schema.resource.entities.find((each) => each.cloudFormationType === Type);
  const isFixed = (name) => ['yes', 'maybe'].includes(properties[name].causesReplacement) || ALSO_FIXED.includes(name);
  // An attribute definition may be added for a new index, so each is held with the key that uses it.
  const { AttributeDefinitions, GlobalSecondaryIndexes = [], ...others } = Properties;
  const typed = (key) =>
    key.map(({ AttributeName }) => AttributeDefinitions.find((each) => each.AttributeName === AttributeName));
  const fixed = Object.fromEntries(Object.entries(others).filter(([name]) => isFixed(name)));
  if (!AttributeDefinitions) return { Type, DeletionPolicy, fixed };
  return {
    Type,
    DeletionPolicy,
    fixed: { ...fixed, KeySchema: typed(others.KeySchema) },
    indexes: GlobalSecondaryIndexes.map(({ IndexName, KeySchema, Projection }) => [
      IndexName,
      typed(KeySchema),
      Projection,
    ]),
  };
}
