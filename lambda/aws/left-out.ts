// Stands in, in the functions' bundles, for the SDK modules that client-config.ts makes needless: the credential
// provider chain and the SDK's HTTP handler.
import type { HttpHandler } from './http-handler';

export function defaultProvider(): never {
  throw new Error('A client was built without clientConfig().');
}

export const NodeHttpHandler = { create: (handler: HttpHandler): HttpHandler => handler };

/** Our handler has read the whole reply already. */
export async function streamCollector(body: Uint8Array): Promise<Uint8Array> {
  return body;
}
