import type { Service } from '../services';

export interface HasMiddleware {
  readonly middlewareStack: { remove(name: string): boolean };
}

const NEEDLESS = [
  'getUserAgentMiddleware',
  'loggerMiddleware',
  // It lets Lambda stop a loop through a queue, and no function of ours sends to the queue that it reads.
  'recursionDetectionMiddleware',
  // Our HTTP handler sets Content-Length, which leaves one header less to sign.
  'contentLengthMiddleware',
];

/** Each costs time on every call. */
export function removeNeedlessMiddleware({ middlewareStack }: HasMiddleware, service: Service): void {
  // queueUrlMiddleware sends a call to the host in the queue's URL. Ours is always at its region's endpoint.
  for (const name of service === 'SQS' ? [...NEEDLESS, 'queueUrlMiddleware'] : NEEDLESS) {
    if (!middlewareStack.remove(name)) throw new Error(`The SDK's ${service} client has no ${name} any more.`);
  }
}
