// `gvhook` drives only a stack of its own release, since each release's functions expect their own rows.
import { UserError } from '../errors';
import { type Deployment, MARKER, RELEASE } from '../settings';

/** Release 0.1.0 described a receiver in an output of the stack, and not in a resource's metadata. */
export function isOldestDescription(description: string | undefined): boolean {
  return description === MARKER;
}

/** Releases before 0.3 did not name themselves. */
export function requireOwnRelease({ release }: Partial<Deployment>): void {
  if (release === RELEASE) return;
  const isLater = release !== undefined && release.localeCompare(RELEASE, 'en', { numeric: true }) > 0;
  throw new UserError(
    isLater
      ? `This stack runs goodvision-webhooks ${release}, and this gvhook is ${RELEASE}. Install ${release}.`
      : `This stack runs an earlier goodvision-webhooks than this gvhook, ${RELEASE}. Deploy it first with cdk deploy, or use the gvhook that deployed it.`,
  );
}
