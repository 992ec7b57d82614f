// Keeps each plan that was shown, so that `run` carries out that very one, and follows it while it runs.
import { randomUUID } from 'node:crypto';
import { followQueued } from '../../core/operations/follow-queued';
import type { Operator, Progress } from '../../core/operations/operator';
import type { Proposal, Report } from '../../core/operations/proposals';
import { propose } from '../../core/operations/propose';
import type { HandlerList } from '../../core/probe';
import { safe } from '../../core/text-lines';
import type { ActionRequest, Job, Plan } from '../api';
import type { Link } from './link';
import { Problem } from './problem';
import type { Receiver } from './sources';

export const PLAN_LASTS = 10 * 60_000;
/** The most plans that are kept, and the most jobs that have ended. */
export const MAX_KEPT = 20;
/** So that the buttons of one screen share a call to the processor. */
const HANDLERS_KEPT_FOR = 10_000;

export class Actions {
  /** How many jobs have ended. */
  ended = 0;
  private readonly plans = new Map<string, { readonly proposal: Proposal; readonly expiresAt: number }>();
  private readonly jobs = new Map<string, Job>();
  private handlers?: { readonly list?: Promise<HandlerList | undefined>; readonly expiresAt: number };

  constructor(private readonly link: Pick<Link, 'get' | 'failed'>) {}

  async unavailable(): Promise<ActionRequest['action'][]> {
    const { receiver, canAct } = await this.link.get();
    if (!canAct) return [];
    if (!this.handlers || receiver.now() > this.handlers.expiresAt)
      this.handlers = { list: receiver.listHandlers?.(), expiresAt: receiver.now() + HANDLERS_KEPT_FOR };
    const handlers = await this.handlers.list;
    if (!handlers) return [];
    const can = { reconcile: handlers.reconcile, resync: handlers.onChange || handlers.forwards };
    return (['reconcile', 'resync'] as const).filter((action) => !can[action]);
  }

  async plan(request: ActionRequest): Promise<Plan> {
    const receiver = await this.receiver();
    const proposal = await propose({ ...receiver, howToResume: 'press Resume.' }, request);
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

  /** A job has its plan's id, so a page that lost the reply can send the same request again. */
  async run(planId: string): Promise<Job> {
    const receiver = await this.receiver();
    // Asked first, so that expired credentials do not use the plan up.
    const by = await receiver.operatorName();
    const begun = this.jobs.get(planId);
    if (begun) return begun;
    const plan = this.plans.get(planId);
    this.plans.delete(planId);
    if (!plan || receiver.now() > plan.expiresAt)
      throw new Problem('not found', 'This plan has expired. Ask for it again.');

    const ended = [...this.jobs.values()].filter(({ result }) => result);
    for (const { id } of ended.slice(0, -MAX_KEPT)) this.jobs.delete(id);
    this.jobs.set(planId, { id: planId });
    void this.carryOut(planId, plan.proposal, receiver, by);
    return { id: planId };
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
    const report = await this.reportOf(proposal, { ...receiver, progress }, by);
    this.jobs.set(id, { id, result: { ...report, lines: report.lines.map(safe) } });
    this.ended++;
  }

  private async reportOf(proposal: Proposal, operator: Operator, by: string): Promise<Report> {
    const said: string[] = [];
    try {
      const { ok, isWaiting, lines, queued } = await proposal.carryOut(operator, by);
      if (!queued?.length) return { ok, isWaiting, lines };
      said.push(...lines);
      const followed = await followQueued(operator, queued);
      return { ok: ok && followed.ok, isWaiting: followed.isWaiting, lines: [...said, ...followed.lines] };
    } catch (error) {
      return { ok: false, lines: [...said, this.link.failed(error).message] };
    }
  }

  private async receiver(): Promise<Receiver> {
    const { receiver, canAct, isOperator } = await this.link.get();
    if (canAct) return receiver;
    const fix = isOperator ? 'without --read-only' : "with a role that has the receiver's grantOperate";
    throw new Problem('denied', `This inspector only reads. To act, start gvhook ui ${fix}.`);
  }
}
