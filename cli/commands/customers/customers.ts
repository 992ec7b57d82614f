import { type Customer, customerOf, type ExplainedEvent, type Latest } from '../../../core/queries/customer';
import { textOf } from '../../../core/queries/event-summary';
import { notableIn, versionsOf } from '../../../core/queries/step-wording';
import type { Step, VersionLine } from '../../../core/queries/version-line';
import { forShell } from '../../../core/shell';
import { connect, type TargetOptions } from '../../connection/connect';
import { describeChange } from '../../terminal/changes';
import { columns, count, output } from '../../terminal/terminal';

const EARLIER = '  (earlier ones: add --limit N)';

export async function show(organizationId: string, options: TargetOptions & { readonly limit: number }): Promise<void> {
  const connection = await connect(options);
  output(options, await customerOf(connection, organizationId, options.limit), (customer) =>
    describe(customer, connection.target),
  );
}

function describe(customer: Customer, target: string): string[] {
  const { answer, subscriptions, subscriptionsLeftOut, membership, quarantined } = customer;
  const commandLine = (words: readonly string[]): string =>
    `gvhook ${words.map((word) => forShell(word)).join(' ')} ${target}`;
  const rest = commandLine(['subscriptions', 'list', '--organization', customer.organizationId]);
  return [
    answer.headline,
    ...answer.findings.flatMap(({ text, command }) => [
      `- ${text}`,
      ...(command ? [`    ${commandLine(command)}`] : []),
    ]),
    ...subscriptions.flatMap(describeSubscription),
    ...(subscriptionsLeftOut > 0 ? ['', `And ${count(subscriptionsLeftOut, 'other subscription')}: ${rest}`] : []),
    ...section('Membership and other events', membership, (each) => [
      each.state,
      each.member ?? each.eventType,
      each.eventId,
      each.reason ?? '',
    ]),
    ...section('Quarantined', quarantined, (each) => [each.eventId, each.reason]),
  ];
}

function minuteOf({ receivedAt }: { readonly receivedAt?: string }): string {
  return receivedAt ? `${receivedAt.slice(0, 16)}Z` : '';
}

function section(title: string, { events, hasEarlier }: Latest, cells: (event: ExplainedEvent) => unknown[]): string[] {
  if (events.length === 0) return [];
  return [
    '',
    title,
    ...(hasEarlier ? [EARLIER] : []),
    ...columns(events.map((each) => ['', minuteOf(each), ...cells(each)])),
  ];
}

function describeSubscription({
  subscriptionId,
  version,
  subscription,
  waiting,
  steps,
  earlierBelow,
}: VersionLine): string[] {
  const end = textOf(subscription?.current_period_end);
  const facts = [
    subscription?.status ?? (version === null ? 'no state yet' : 'erased'),
    textOf(subscription?.plan_code),
    version !== null && `version ${version}`,
    end && `period ends ${end}`,
    waiting > 0 && `${waiting} waiting`,
  ];
  return [
    '',
    `${subscriptionId}: ${facts.filter(Boolean).join(', ')}`,
    ...(earlierBelow === undefined ? [] : [EARLIER]),
    ...columns(steps.map((step) => ['', ...cellsOf(step)])),
  ];
}

function cellsOf(step: Step): string[] {
  const { kind, outcome, eventId = '' } = step;
  const versions = versionsOf(step, '-');
  if (kind === 'gap') return [versions, '', outcome === 'passed' ? 'passed over' : outcome];
  const source = { event: eventId, reconciled: 'from reconcile', imported: outcome === kind ? '' : 'from an import' }[
    kind
  ];
  return [versions, minuteOf(step), outcome, source, whatChanged(step)];
}

function whatChanged({ changes, status, plan, applied }: Step): string {
  const notable = changes ? notableIn(changes) : [status, plan].filter(Boolean).join(', ') || 'content not kept';
  const text = typeof notable === 'string' ? notable : notable.map(describeChange).join(', ');
  return applied === true ? text : `${text} (${applied ? 'unknown whether applied' : 'not applied'})`;
}
