// Where the SDK imports one of a few modules that createClient() has no use for, the build gives it this file instead, so
// that the functions load less (see leave-out.ts). An import that is not exported here fails the build.

function leftOut(): never {
  throw new Error('The SDK called code that is left out of this bundle. Build the client with createClient().');
}

// The credential provider chain, and the Node modules with which the SDK reads ~/.aws and describes the machine.
export { leftOut as defaultProvider, leftOut as platform, leftOut as release };

/** A function has no ~/.aws. */
export const homedir = (): string => '';
export const readFile = async (): Promise<string> => '';
