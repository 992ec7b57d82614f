import { useState } from 'preact/hooks';
import type { Check } from '../../../../core/health/check';
import { type RequestError, read } from '../../data/client';
import { useSession } from '../../data/session';

interface Probe {
  readonly isAllowed: boolean;
  readonly isRunning?: boolean;
  /** Only those that the usual read does not make, so that none of these outlives its fix. */
  readonly checks?: readonly Check[];
  readonly error?: RequestError;
  run(): void;
}

export function without(known: readonly Check[], checks: readonly Check[]): Check[] {
  return checks.filter(({ name }) => !known.some((check) => check.name === name));
}

/** A probe calls the deployed functions, so it is made only when the operator asks. */
export function useProbe(usual: readonly Check[]): Probe {
  const isAllowed = useSession().canAct;
  const [state, setState] = useState<Omit<Probe, 'run' | 'isAllowed'>>({});
  const run = (): void => {
    if (!isAllowed || state.isRunning) return;
    setState({ checks: state.checks, isRunning: true });
    read('health', { probe: true }).then(
      ({ checks }) => setState({ checks: without(usual, checks) }),
      (error: RequestError) => setState({ error }),
    );
  };
  return { ...state, isAllowed, run };
}
