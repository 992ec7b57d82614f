// The build puts this file in place of SDK code that createClient() never uses, so that the functions load less: the
// credential provider chain, the SDK's HTTP handler, event streams, and the Node modules with which the SDK reads ~/.aws
// and describes the machine.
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
