import { type Check, check } from './check';

export interface ChallengeResult {
  readonly problem?: string;
  readonly milliseconds: number;
}

export function checkChallenge({ problem, milliseconds }: ChallengeResult): Check {
  return check({
    name: 'challenge',
    failIf: Boolean(problem),
    problem: `The challenge ${problem} (${milliseconds} ms).`,
    fix: "run this again; if it stays, check the receiver's log, the domain's DNS record and the web ACL",
    ok: `The challenge was echoed in ${milliseconds} ms.`,
  });
}
