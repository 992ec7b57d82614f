import type { Service } from '../services';

export interface HasMiddleware {
  readonly middlewareStack: { remove(name: string): boolean };
}

const NEEDLESS = ['getUserAgentMiddleware', 'loggerMiddleware'];

/** Each costs time on every call. */
export function removeNeedlessMiddleware({ middlewareStack }: HasMiddleware, service: Service): void {
  // queueUrlMiddleware sends a call to the host in the queue's URL. Ours is always at its region's endpoint.
  for (const name of service === 'SQS' ? [...NEEDLESS, 'queueUrlMiddleware'] : NEEDLESS) {
    if (!middlewareStack.remove(name)) throw new Error(`The SDK's ${service} client has no ${name} any more.`);
  }
}
