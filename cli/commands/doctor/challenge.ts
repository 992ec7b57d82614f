import { type Check, check } from '../../../core/health/check';
import { challenge } from '../../sender/sender';

/** Tests the connection as the GoodVision Console does. */
export async function checkChallenge(url: string): Promise<Check> {
  const { problem, milliseconds } = await challenge(url);
  return check({
    name: 'challenge',
    failIf: Boolean(problem),
    problem: `The challenge ${problem} (${milliseconds} ms).`,
    fix: "run this again; if it stays, check the receiver's log, the domain's DNS record and the web ACL",
    ok: `The challenge was echoed in ${milliseconds} ms.`,
  });
}
