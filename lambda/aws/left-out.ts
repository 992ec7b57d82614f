// Stands in, in the functions' bundles, for what create-client.ts makes needless: the SDK's credential provider chain,
// HTTP handler and event streams, and the Node modules with which it reads ~/.aws and describes the machine.
import type { HttpHandler } from '../../core/aws/http-handler';

export function defaultProvider(): never {
  throw new Error('A client was built without createClient().');
}

export const NodeHttpHandler = { create: (handler: HttpHandler): HttpHandler => handler };

/** Our handler has read the whole reply already. */
export async function streamCollector(body: Uint8Array): Promise<Uint8Array> {
  return body;
}

/** A function has no ~/.aws. */
export async function readFile(): Promise<string> {
  return '';
}

const nothing = (): string => '';

export { nothing as homedir, nothing as platform, nothing as release };
