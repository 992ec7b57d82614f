// Bundled as a file of its own: most invocations ring for nothing, and need not load the SQS client.
import { SQSClient } from '@aws-sdk/client-sqs';
import { env } from '../../core/settings';
import { Queue } from '../../core/store/queue';
import { createClient } from '../aws/create-client';
import { readProcessorSettings } from '../read-settings';

// The sweeper makes up for a ring that fails, so little time is spent on one. A VPC may have no route to SQS.
const sqs = createClient(SQSClient, 'SQS', { timeoutMs: 750, maxAttempts: 2 });

export const doorbell: Queue = new Queue(sqs, env('queue'), readProcessorSettings().groupsPerCustomer);
export const retries: Queue = new Queue(sqs, env('retries'));
