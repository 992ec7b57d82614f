import { type Customer, customerOf, type Latest } from '../../../core/queries/customer';
import { DECISIVE, ROUTINE } from '../../../core/queries/decisive-fields';
import { textOf } from '../../../core/queries/event-summary';
import type { EventStep, ExplainedEvent, Step, VersionLine } from '../../../core/queries/version-line';
import { connect, type TargetOptions } from '../../connection/connect';
import { describeChange } from '../../terminal/changes';
import { forShell } from '../../terminal/shell';
import { columns, count, output } from '../../terminal/terminal';

const MAX_NAMED = 3;
const EARLIER = '  (earlier ones: add --limit N)';

export async function show(organizationId: string, options: TargetOptions & { readonly limit: number }): Promise<void> {
  const connection = await connect(options);
  output(options, await customerOf(connection, organizationId, options.limit), (customer) =>
    describe(customer, connection.target),
  );
}

function describe(customer: Customer, target: string): string[] {
  const { answer, subscriptions, subscriptionsLeftOut, membership, quarantined } = customer;
  const commandLine = (words: readonly string[]): string => `gvhook ${words.map(forShell).join(' ')} ${target}`;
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

function minuteOf({ receivedAt }: ExplainedEvent): string {
  return `${receivedAt?.slice(0, 16)}Z`;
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
  switch (step.kind) {
    case 'gap':
      return [
        `v${step.version}${step.to > step.version ? `-${step.to}` : ''}`,
        '',
        step.open ? 'missing' : 'passed over',
      ];
    case 'imported':
      return [
        `v${step.version}`,
        ...('eventId' in step ? [minuteOf(step), 'imported', '', whatChanged(step)] : ['', 'imported']),
      ];
    default:
      return [
        `v${step.version}`,
        minuteOf(step),
        step.state,
        step.kind === 'reconciled' ? 'from reconcile' : step.eventId,
        whatChanged(step),
      ];
  }
}

function whatChanged({ changes, status, plan }: EventStep): string {
  if (!changes) return [status, plan].filter(Boolean).join(', ') || 'content not kept';
  const decisive = DECISIVE.flatMap((name) => changes.filter(({ field }) => field === name)).map(describeChange);
  if (decisive.length > 0) return decisive.join(', ');
  const others = changes.map(({ field }) => field).filter((field) => !ROUTINE.includes(field));
  if (others.length === 0) return 'same status, plan and period';
  return `changed ${others.slice(0, MAX_NAMED).join(', ')}${others.length > MAX_NAMED ? ' and more' : ''}`;
}
