import { UserError } from '../errors';
import type { Deployment } from '../settings';

/** For an operation that writes what only this release's functions understand. */
export function requireThisRelease<T extends { readonly deployment: Pick<Deployment, 'processing'> }>(receiver: T): T {
  if (receiver.deployment.processing) return receiver;
  throw new UserError('This stack still runs release 0.1.0, which does not know this command. Deploy it first.');
}
