// The findings of `gvhook doctor`, worst first.
import type { JSX } from 'preact';
import { count } from '../../../../core/count';
import type { Check } from '../../../../core/health/check';
import { useRead } from '../../data/use-read';
import { Button } from '../../parts/button';
import { Card } from '../../parts/card';
import { Icon } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { Loaded, Problem } from '../../parts/states';
import { Time } from '../../parts/time';
import { Finding, LEVELS } from './finding';
import { useProbe, without } from './use-probe';

export function HealthCard(): JSX.Element {
  const health = useRead('health', {});
  const probe = useProbe(health.data?.checks ?? []);
  const actions = (
    <>
      <span class="checked-at muted">
        {probe.isRunning
          ? 'Checking…'
          : health.data && (
              <>
                Checked <Time at={health.at} />
              </>
            )}
      </span>
      <Button
        icon="refresh"
        onClick={() => {
          health.reload();
          probe.run();
        }}
      >
        {probe.isAllowed ? 'Run all checks' : 'Check again'}
      </Button>
    </>
  );
  return (
    <Card title="Health" flush actions={actions}>
      {probe.error && <Problem error={probe.error} compact />}
      <Loaded reading={health}>
        {({ checks }) => (
          <Checks checks={[...checks, ...without(checks, probe.checks ?? [])]} isProbed={probe.checks !== undefined} />
        )}
      </Loaded>
    </Card>
  );
}

function Checks({ checks, isProbed }: { checks: readonly Check[]; isProbed: boolean }): JSX.Element {
  const at = (level: Check['level']): Check[] => checks.filter((check) => check.level === level);
  const [failures, warnings, passed] = [at('fail'), at('warn'), at('ok')];
  const findings = [...failures, ...warnings];
  const { tone, icon, verdict } = LEVELS[findings[0]?.level ?? 'ok'];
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
            {tally.join(' and ') || 'Nothing waits for you'}.
            {isProbed ? ' The connection and the functions were tested too.' : ''}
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
          {passed.map(({ name, detail }) => (
            <li key={name}>
              <Icon name="check" size={14} />
              <Prose>{detail}</Prose>
            </li>
          ))}
        </ul>
      </details>
    </>
  );
}
