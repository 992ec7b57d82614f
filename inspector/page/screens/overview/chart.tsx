import 'uplot/dist/uPlot.min.css';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import type { Activity } from '../../../api';
import { Icon } from '../../parts/icon';
import { type Bucket, OUTCOMES, startOf, total } from './outcomes';

const HEIGHT = 200;
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);
/** Each series is the sum of an outcome and those under it, and the tallest is painted first. */
const LAYERS = OUTCOMES.map(({ tone }, at) => ({ tone, outcomes: OUTCOMES.slice(0, at + 1) })).reverse();

const clockFormat = new Intl.DateTimeFormat('en', { timeStyle: 'short', hourCycle: 'h23' });
const dayFormat = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });

/** A canvas cannot use CSS variables, so they are looked up at each paint. */
function token(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(name);
}

function tickLabel(time: number): string {
  const date = new Date(time);
  return (date.getHours() + date.getMinutes() === 0 ? dayFormat : clockFormat).format(date);
}

function optionsFor(width: number, bucketLength: number, onPoint: (index?: number) => void): UPlot.Options {
  const axis = { stroke: token('--text-muted'), font: `11px ${token('--sans')()}`, ticks: { show: false } };
  const paths = UPlot.paths.bars?.({ size: [0.72, 28] });
  return {
    width,
    height: HEIGHT,
    ms: 1,
    padding: [10, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    scales: {
      x: { range: (_, min, max) => [min - bucketLength / 2, max + bucketLength / 2] },
      y: { range: (_, __, max) => [0, Math.max(max * 1.1, 4)] },
    },
    axes: [
      { ...axis, size: 30, space: 70, grid: { show: false }, values: (_, times) => times.map(tickLabel) },
      { ...axis, size: 46, space: 36, incrs: WHOLE_STEPS, grid: { stroke: token('--line'), width: 1 } },
    ],
    series: [
      {},
      ...LAYERS.map(({ tone }) => ({ paths, width: 0, fill: token(`--${tone}-solid`), points: { show: false } })),
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
  };
}

export function Chart({ activity, label }: { activity: Activity; label: string }): JSX.Element {
  const { buckets, bucketLength } = activity;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot>();
  const [pointed, setPointed] = useState<number>();

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const chart = new UPlot(optionsFor(element.clientWidth, bucketLength, setPointed), [[]], element);
    plot.current = chart;
    const resizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    scheme.onchange = () => chart.redraw();
    return () => {
      scheme.onchange = null;
      resizes.disconnect();
      chart.destroy();
    };
  }, [bucketLength]);

  useEffect(() => {
    plot.current?.setData([
      buckets.map(({ start }) => start + bucketLength / 2),
      ...LAYERS.map(({ outcomes }) => buckets.map((bucket) => total([bucket], outcomes))),
    ]);
  }, [buckets, bucketLength]);

  const bucket = buckets[pointed ?? -1];
  return (
    <div class="chart" role="img" aria-label={`Bar chart of ${label}`}>
      <div ref={holder} />
      {total(buckets) === 0 && <p class="chart-empty muted">No events in this time</p>}
      {bucket && plot.current && (
        <Readout bucket={bucket} plot={plot.current} middle={bucket.start + bucketLength / 2} />
      )}
    </div>
  );
}

/** Beside the bar at the time `middle`, on the side that has more room. */
function Readout({ bucket, plot, middle }: { bucket: Bucket; plot: UPlot; middle: number }): JSX.Element {
  const left = plot.over.offsetLeft + plot.valToPos(middle, 'x');
  const present = OUTCOMES.filter((outcome) => total([bucket], [outcome]) > 0);
  return (
    <div class={`readout ${left > plot.width / 2 ? 'left' : 'right'}`} style={{ left }}>
      <strong>{startOf(bucket)}</strong>
      {present.length === 0 && <span class="muted">No events</span>}
      {present.map((outcome) => (
        <span key={outcome.label} class={`tone-${outcome.tone}`}>
          <Icon name={outcome.icon} size={13} />
          {total([bucket], [outcome]).toLocaleString('en')} {outcome.label.toLowerCase()}
        </span>
      ))}
    </div>
  );
}
