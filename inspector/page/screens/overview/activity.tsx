import './activity.css';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { count } from '../../../../core/count';
import { isoTime } from '../../../../core/iso-time';
import type { Activity, ActivityRange } from '../../../api';
import { useSession } from '../../data/session';
import { useRead } from '../../data/use-read';
import { links, useQuery } from '../../links';
import { Card } from '../../parts/card';
import { Icon } from '../../parts/icon';
import { Loaded } from '../../parts/states';
import { type Column, Table } from '../../parts/table';
import { Time } from '../../parts/time';
import { Chart } from './chart';
import { type Bucket, OUTCOMES, startOf, total } from './outcomes';

const RANGES: Record<ActivityRange, string> = { '1h': 'hour', '24h': '24 hours', '7d': '7 days' };
const RANGE_NAMES = Object.keys(RANGES) as ActivityRange[];

const COLUMNS: readonly Column<Bucket>[] = [
  { name: 'From', cell: startOf },
  {
    name: 'Events',
    cell: (bucket) =>
      OUTCOMES.filter((outcome) => total([bucket], [outcome]) > 0)
        .map((outcome) => `${total([bucket], [outcome])} ${outcome.label.toLowerCase()}`)
        .join('; '),
  },
];

export function ActivityCard(): JSX.Element {
  const asked = useQuery().get('range');
  const usual = useSession().isLocal ? '1h' : '24h';
  const range = RANGE_NAMES.find((name) => name === asked) ?? usual;
  const activity = useRead('activity', { range });
  const rangeSwitch = (
    <nav class="ranges" aria-label="Time range">
      {RANGE_NAMES.map((name) => (
        <Link key={name} href={links.overview(name)} aria-current={name === range} title={`Last ${RANGES[name]}`}>
          {name}
        </Link>
      ))}
    </nav>
  );
  return (
    <Card title="Events over time" flush actions={rangeSwitch}>
      <div class="activity">
        <Loaded reading={activity}>{(data) => <Counts activity={data} range={range} />}</Loaded>
      </div>
    </Card>
  );
}

function Counts({ activity, range }: { activity: Activity; range: ActivityRange }): JSX.Element {
  const { buckets, completeFrom } = activity;
  const since = isoTime(completeFrom ?? buckets[0]?.start);
  const summary = `${count(total(buckets), 'event')} in the last ${RANGES[range]}`;
  return (
    <>
      <ul class="legend" aria-label="Totals by outcome">
        {OUTCOMES.map((outcome) => (
          <li key={outcome.label} class={`tone-${outcome.tone}`}>
            <Link href={links.events({ state: outcome.states, since })}>
              <span>
                <Icon name={outcome.icon} size={14} />
                {outcome.label}
              </span>{' '}
              <strong>{total(buckets, [outcome]).toLocaleString('en')}</strong>
            </Link>
          </li>
        ))}
      </ul>
      {completeFrom !== undefined && (
        <p class="chart-note muted">
          There are too many events to count them all. These are from <Time at={completeFrom} exact /> on.
        </p>
      )}
      <Chart activity={activity} label={summary} />
      <details class="fold">
        <summary>Show as a table</summary>
        <Table
          label={summary}
          columns={COLUMNS}
          rows={buckets.filter((bucket) => total([bucket]) > 0).reverse()}
          rowKey={({ start }) => start}
        />
      </details>
    </>
  );
}
