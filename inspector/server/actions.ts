// Keeps each plan that was shown, so that `run` carries out that very one, and follows it while it runs.
import { randomUUID } from 'node:crypto';
import type { Progress } from '../../core/operations/operator';
import type { Proposal } from '../../core/operations/proposals';
import { propose } from '../../core/operations/propose';
import { safe } from '../../core/text-lines';
import type { ActionRequest, Job, Plan } from '../api';
import type { Link } from './link';
import { Problem } from './problem';
import type { Receiver } from './sources';

export const PLAN_LASTS = 10 * 60_000;
/** The most plans that are kept, and the most jobs that have ended. */
export const MAX_KEPT = 20;

export class Actions {
  /** How many jobs have ended. */
  ended = 0;
  private readonly plans = new Map<string, { readonly proposal: Proposal; readonly expiresAt: number }>();
  private readonly jobs = new Map<string, Job>();

  constructor(private readonly link: Pick<Link, 'get' | 'failed'>) {}

  async plan(request: ActionRequest): Promise<Plan> {
    const receiver = await this.receiver();
    const proposal = await propose(receiver, request);
    const refusals = proposal.refusals.map(safe);
    if (proposal.lines.length === 0) {
      // These lines start with the refusals, which the page shows apart.
      return { lines: proposal.unchanged.lines.slice(refusals.length).map(safe), refusals };
    }
    const planId = randomUUID();
    this.plans.set(planId, { proposal, expiresAt: receiver.now() + PLAN_LASTS });
    for (const id of [...this.plans.keys()].slice(0, -MAX_KEPT)) this.plans.delete(id);
    return { planId, lines: proposal.lines.map(safe), refusals };
  }

  async run(planId: string): Promise<Job> {
    const receiver = await this.receiver();
    // Asked first, so that expired credentials do not use the plan up.
    const by = await receiver.operatorName();
    const plan = this.plans.get(planId);
    this.plans.delete(planId);
    if (!plan || receiver.now() > plan.expiresAt)
      throw new Problem('not found', 'This plan has expired, or has already been run. Ask for it again.');

    const ended = [...this.jobs.values()].filter(({ result }) => result);
    for (const { id } of ended.slice(0, -MAX_KEPT)) this.jobs.delete(id);
    const id = randomUUID();
    this.jobs.set(id, { id });
    void this.carryOut(id, plan.proposal, receiver, by);
    return { id };
  }

  job(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    throw new Problem('not found', "This action is no longer known. Each event's history shows what was done.");
  }

  private async carryOut(id: string, proposal: Proposal, receiver: Receiver, by: string): Promise<void> {
    const progress: Progress = (label, total, work) => {
      const shown = { label, total, done: 0 };
      // After a failure, work that was under way may still begin a step.
      if (!this.jobs.get(id)?.result) this.jobs.set(id, { id, progress: shown });
      return work(() => shown.done++);
    };
    const { ok, lines } = await proposal
      .carryOut({ ...receiver, progress }, by)
      .catch((error: unknown) => ({ ok: false, lines: [this.link.failed(error).message] }));
    this.jobs.set(id, { id, result: { ok, lines: lines.map(safe) } });
    this.ended++;
  }

  private async receiver(): Promise<Receiver> {
    const { receiver, canAct, isOperator } = await this.link.get();
    if (canAct) return receiver;
    const fix = isOperator ? 'without --read-only' : "with a role that has the receiver's grantOperate";
    throw new Problem('denied', `This inspector only reads. To act, start gvhook ui ${fix}.`);
  }
}
