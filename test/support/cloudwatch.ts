// Applies a template's alarms to metrics once a minute, in sliding windows, as CloudWatch's guide describes. It leaves
// out the delay before a metric can be read, and the extra periods that CloudWatch reads when some are missing.
import { ofType, spell } from './stacks';

const MINUTE = 60_000;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const STATISTICS = { Sum: sum, Maximum: (values) => Math.max(...values) };
const COMPARISONS = { GreaterThanOrEqualToThreshold: (a, b) => a >= b, LessThanThreshold: (a, b) => a < b };

/** A template's alarms, by the names that lib/monitoring/alarm-specs.ts gives them. */
export const alarmsOf = (template) =>
  Object.fromEntries(
    ofType(template, 'CloudWatch::Alarm').map((alarm) => [/^Webhooks(\w+)Alarm/.exec(alarm.id)[1], alarm]),
  );

export class CloudWatch {
  /** Since the alarms were created. */
  minutes = 0;
  states = {};
  /** What the topic has been sent: `{ alarm, state }`. */
  sent = [];
  private alarms;
  private points = [];

  constructor(template) {
    this.alarms = alarmsOf(template);
  }

  /** `name` is one of our metrics, or one of AWS's with its resource, such as `Errors of WebhooksProcessor`. */
  put(name, value) {
    this.points.push({ name, value, at: this.minutes * MINUTE });
  }

  /** Takes the metrics in the functions' log lines. */
  read(lines) {
    for (const line of lines) {
      const names = line._aws?.CloudWatchMetrics[0].Metrics.map(({ Name }) => Name) ?? Object.keys(line);
      for (const name of names) if (typeof line[name] === 'number') this.put(name, line[name]);
    }
  }

  endMinute() {
    this.minutes++;
    for (const [name, alarm] of Object.entries(this.alarms)) {
      const state = this.evaluate(alarm) ?? this.states[name];
      const actions = { ALARM: alarm.AlarmActions, OK: alarm.OKActions }[state];
      if (state !== this.states[name] && actions?.length > 0) this.sent.push({ alarm: name, state });
      this.states[name] = state;
    }
  }

  /** Undefined if the alarm keeps its state. */
  private evaluate(alarm) {
    const { EvaluationPeriods, DatapointsToAlarm = EvaluationPeriods, TreatMissingData, Threshold } = alarm;
    if (this.minutes < (alarm.WarmUpConfiguration?.WarmUpPeriodDurationInMinutes ?? 0)) return undefined;
    const values = Array.from({ length: EvaluationPeriods }, (_, back) => this.valueOf(alarm, back));
    const known = values.filter((value) => value !== undefined);
    if (known.length === 0 && TreatMissingData === 'ignore') return undefined;
    const missing = TreatMissingData === 'breaching' ? values.length - known.length : 0;
    const breaching = known.filter((value) => COMPARISONS[alarm.ComparisonOperator](value, Threshold)).length;
    return breaching + missing >= DatapointsToAlarm ? 'ALARM' : 'OK';
  }

  private valueOf(alarm, back) {
    if (!alarm.Metrics) return this.statistic(alarm, alarm.Statistic, alarm.Period, back);
    const byId = (id) => {
      const { Metric, Stat, Period } = alarm.Metrics.find(({ Id }) => Id === id).MetricStat;
      return this.statistic(Metric, Stat, Period, back);
    };
    const { Id, Expression } = alarm.Metrics.find(({ ReturnData }) => ReturnData !== false);
    if (!Expression) return byId(Id);
    const terms = Expression.split(' + ').map((term) => {
      const [, id, filler] = /^FILL\((\w+), (\d+)\)$/.exec(term) ?? [];
      if (!id) throw new Error(`Only a sum of FILLs can be evaluated, not ${Expression}`);
      return byId(id) ?? Number(filler);
    });
    return sum(terms);
  }

  private statistic({ Namespace, MetricName, Dimensions }, statistic, period, back) {
    const name = Namespace.startsWith('AWS/') ? `${MetricName} of ${spell(Dimensions[0].Value)}` : MetricName;
    const end = this.minutes * MINUTE - back * period * 1000;
    const points = this.points.filter(
      (point) => point.name === name && point.at < end && point.at >= end - period * 1000,
    );
    return points.length > 0 ? STATISTICS[statistic](points.map(({ value }) => value)) : undefined;
  }
}
