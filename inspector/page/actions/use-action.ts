// An action from its plan to its result.
import { useEffect, useState } from 'preact/hooks';
import type { ActionRequest, Job, Plan } from '../../api';
import { type RequestError, read, write } from '../data/client';
import { useIsVisible, useLive } from '../data/pulse';

const JOB_INTERVAL = 400;

interface Progress {
  readonly plan?: Plan;
  /** Set from the moment that the operator agrees. */
  readonly hasStarted?: boolean;
  readonly job?: Job;
  readonly error?: RequestError;
  /** The operator agreed, and the server has not said that it refused. */
  readonly mayHaveRun?: boolean;
}

interface Action extends Progress {
  /** Safe to repeat: the server carries a plan out once, and answers a repeat with the same job. */
  run(): void;
  replan(): void;
}

export function useAction(request: ActionRequest): Action {
  const { refresh } = useLive();
  const isVisible = useIsVisible();
  const [progress, setProgress] = useState<Progress>({});
  const [replans, setReplans] = useState(0);
  const { plan, job, error, mayHaveRun } = progress;
  const update = (change: Progress): void => setProgress((old) => ({ ...old, error: undefined, ...change }));
  const follow = (answer: Promise<Job>): Promise<void> =>
    answer.then(
      (job) => update({ job, mayHaveRun: true }),
      (error: RequestError) => update({ error, mayHaveRun: mayHaveRun || ['stopped', 'failed'].includes(error.kind) }),
    );

  useEffect(() => {
    let isWanted = true;
    setProgress({});
    write('plan', request).then(
      (plan) => isWanted && update({ plan }),
      (error: RequestError) => isWanted && update({ error }),
    );
    return () => {
      isWanted = false;
    };
  }, [JSON.stringify(request), replans]);

  useEffect(() => {
    if (!job || job.result || error || !isVisible) return undefined;
    const timer = setTimeout(() => follow(read('job', { id: job.id })), JOB_INTERVAL);
    return () => clearTimeout(timer);
  }, [job, error, isVisible]);

  useEffect(() => {
    if (job?.result) refresh();
  }, [job?.result]);

  const run = (): void => {
    update({ hasStarted: true });
    void follow(write('run', { planId: plan?.planId ?? '' }));
  };
  return { ...progress, run, replan: () => setReplans(replans + 1) };
}
