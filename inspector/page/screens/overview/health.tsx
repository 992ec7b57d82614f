// The findings of `gvhook doctor`, worst first.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../../core/count';
import type { Health } from '../../../api';
import { type RequestError, read } from '../../data/client';
import { useLive } from '../../data/pulse';
import { useSession } from '../../data/session';
import { useRead } from '../../data/use-read';
import { Button } from '../../parts/button';
import { Card } from '../../parts/card';
import { Icon } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { Loaded, Problem } from '../../parts/states';
import { Time } from '../../parts/time';
import { Finding, LEVELS } from './finding';

const NOT_KNOWN = { tone: 'neutral', icon: 'info', verdict: 'Not known now' } as const;

export function HealthCard(): JSX.Element {
  const health = useRead('health', {});
  const isOld = Boolean(useLive().error ?? health.error);
  const [probe, setProbe] = useState<{ isRunning?: boolean; error?: RequestError }>({});
  // A probe calls the deployed functions, so it is made only when the operator asks. The server keeps its results.
  const runProbe = async (): Promise<void> => {
    if (probe.isRunning) return;
    setProbe({ isRunning: true });
    setProbe({ error: await read('health', { probe: true }).then(health.reload, (error) => error) });
  };
  const label = useSession().canAct ? 'Run all checks' : 'Check again';
  const button = (
    <Button icon="refresh" onClick={runProbe}>
      {probe.isRunning ? 'Checking…' : label}
    </Button>
  );
  return (
    <Card title="Health" flush actions={button}>
      {probe.error && <Problem error={probe.error} compact />}
      <Loaded reading={health}>{(data) => <Checks {...data} isOld={isOld} />}</Loaded>
    </Card>
  );
}

function Checks({ level, checkedAt, probedAt, checks, isOld }: Health & { isOld: boolean }): JSX.Element {
  const at = (wanted: Health['level']): Health['checks'] => checks.filter((check) => check.level === wanted);
  const [failures, warnings, passed] = [at('fail'), at('warn'), at('ok')];
  const findings = [...failures, ...warnings];
  const { tone, icon, verdict } = isOld ? NOT_KNOWN : LEVELS[level];
  const tally = [
    failures.length > 0 && count(failures.length, 'problem'),
    warnings.length > 0 && count(warnings.length, 'warning'),
  ].filter(Boolean);
  return (
    <>
      <div class={`health-verdict tone-${tone}`} role="status">
        <span class="health-verdict-icon">
          <Icon name={icon} size={20} />
        </span>
        <div>
          <strong>{verdict}</strong>
          <p class="muted">
            {tally.join(' and ') || 'No findings'} in the check made <Time at={checkedAt} />. The connection and the
            functions {probedAt ? 'were tested ' : 'have not been tested'}
            {probedAt && <Time at={probedAt} />}.
          </p>
        </div>
      </div>
      {findings.length > 0 && (
        <ul aria-label="Findings">
          {findings.map((check) => (
            <Finding key={check.name} check={check} />
          ))}
        </ul>
      )}
      <details class="fold">
        <summary>{count(passed.length, 'check')} passed</summary>
        <ul class="passed tone-good">
          {passed.map(({ name, detail, checkedAt }) => (
            <li key={name}>
              <Icon name="check" size={14} />
              <Prose>{detail}</Prose>
              <Time at={checkedAt} />
            </li>
          ))}
        </ul>
      </details>
    </>
  );
}
