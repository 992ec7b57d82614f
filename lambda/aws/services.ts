/** The name in each service's host and signature, by the suffix of its AWS_ENDPOINT_URL_ variable. */
export const SERVICES = {
  DYNAMODB: 'dynamodb',
  SQS: 'sqs',
  SECRETS_MANAGER: 'secretsmanager',
  EVENTBRIDGE: 'events',
  LAMBDA: 'lambda',
} as const;

export type Service = keyof typeof SERVICES;
