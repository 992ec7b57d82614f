import './overview.css';
import type { JSX } from 'preact';
import { ActionButton } from '../../actions/action-button';
import { ActionsForAllSubscriptions } from '../../actions/all-subscriptions';
import { useLive } from '../../data/pulse';
import { useSession } from '../../data/session';
import { Card, Facts } from '../../parts/card';
import { Id } from '../../parts/id';
import { PageHeader } from '../../parts/page-header';
import { ActivityCard } from './activity';
import { FirstSteps } from './first-steps';
import { HealthCard } from './health';

export function OverviewScreen(): JSX.Element {
  const { stack, applicationId, environment, callbackUrl, isDev } = useSession();
  const isPaused = useLive().pulse?.pause !== undefined;
  return (
    <>
      <PageHeader
        title="Overview"
        actions={!isPaused && <ActionButton request={{ action: 'pause' }}>Pause</ActionButton>}
      />
      {isDev && <FirstSteps />}
      <HealthCard />
      <ActivityCard />
      <Card title="Receiver" actions={<ActionsForAllSubscriptions />}>
        <Facts
          facts={{
            'Callback URL': <Id value={callbackUrl} label="callback URL" />,
            Application: <Id value={applicationId} label="application id" />,
            Stack: stack,
            Environment: environment,
          }}
        />
      </Card>
    </>
  );
}
