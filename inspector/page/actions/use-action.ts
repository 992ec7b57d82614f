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
}

interface Action extends Progress {
  run(): void;
  /** After an error: asks after the job again or, if there is none, makes a new plan. It never runs anything. */
  retry(): void;
}

export function useAction(request: ActionRequest): Action {
  const { refresh } = useLive();
  const isVisible = useIsVisible();
  const [progress, setProgress] = useState<Progress>({});
  const [replans, setReplans] = useState(0);
  const { plan, hasStarted, job, error } = progress;
  const update = (change: Progress): void => setProgress((old) => ({ ...old, error: undefined, ...change }));
  const follow = (answer: Promise<Job>): Promise<void> =>
    answer.then(
      (job) => update({ job }),
      (error: RequestError) => update({ error }),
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

  return {
    ...progress,
    run: () => {
      if (!plan?.planId || hasStarted) return;
      update({ hasStarted: true });
      void follow(write('run', { planId: plan.planId }));
    },
    retry: () => (job ? update({}) : setReplans(replans + 1)),
  };
}
