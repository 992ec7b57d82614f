// What one run down every path has left in the logs, the tables and the record of AWS calls.
import { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { allowed, ofType, receiverStack, skipTemplateValidation, spell } from '../../support/stacks';
import { FIELD, walkEveryPath } from './walk-every-path';

skipTemplateValidation();

let dev;
let responses;
let shown;
let tables;
let forwardingKey;

beforeAll(async () => {
  ({ dev, responses, shown, tables, forwardingKey } = await walkEveryPath());
});

describe('least privilege', () => {
  /** Lambda's own poller and logging make these calls, under the function's role. */
  const USED_BY_AWS = {
    WebhooksProcessorRole: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'].flatMap((action) => [
      `${action} on WebhooksQueue`,
      `${action} on WebhooksRetries`,
    ]),
  };

  const VPC_AND_TRACING = [
    ...['Create', 'Delete'].map((verb) => `ec2:${verb}NetworkInterface`),
    ...['NetworkInterfaces', 'Subnets'].map((noun) => `ec2:Describe${noun}`),
    ...['Assign', 'Unassign'].map((verb) => `ec2:${verb}PrivateIpAddresses`),
    ...['TraceSegments', 'TelemetryRecords'].map((noun) => `xray:Put${noun}`),
  ].map((action) => `${action} on *`);

  function callsOf(...callers) {
    const calls = dev.aws.calls.filter(
      ({ caller, action }) => callers.includes(spell({ Ref: caller })) && action !== 'sts:GetCallerIdentity',
    );
    return calls.map(({ action, input }) => {
      const TableName = input.TableName ?? Object.keys(input.RequestItems ?? {})[0];
      const { QueueUrl, SecretId, FunctionName, StackName, IndexName, Entries } = input;
      const name =
        TableName ??
        QueueUrl ??
        SecretId ??
        FunctionName ??
        (StackName ? 'AWS::StackId' : (input.Name ?? Entries[0].EventBusName));
      const resource = StackName ? name : spell({ Ref: /(\w+)(\.fifo|\.Arn)?$/.exec(name)[1] });
      return `${action.replace('SendMessageBatch', 'SendMessage')} on ${resource}${IndexName ? `/index/${IndexName}` : ''}`;
    });
  }

  test.each([
    ['WebhooksReceiverRole', ['WebhooksReceiver']],
    ['WebhooksProcessorRole', ['WebhooksProcessor']],
    ['WebhooksSweeperRole', ['WebhooksSweeper']],
    ['WebhooksCallbacksRole', ['WebhooksCallbacks']],
    ['Reader', ['Reader']],
    ['Backend', ['Backend']],
    ['App', ['App']],
    // An operator may run every command, the reader's too.
    ['Operator', ['Operator', 'Reader']],
  ])('%s is allowed exactly the calls that it makes', (role, callers) => {
    const granted = allowed(dev.template(), role).filter(
      (grant) => !/^logs:(CreateLogStream|PutLogEvents) /.test(grant),
    );
    const forLambda = role.startsWith('Webhooks') ? VPC_AND_TRACING : [];
    const used = [...callsOf(...callers), ...(USED_BY_AWS[role] ?? []), ...forLambda];
    expect([...new Set(used)].sort()).toEqual([...new Set(granted)].sort());
  });

  test('the schedule may invoke the sweeper and nothing else', () => {
    expect(allowed(dev.template(), 'WebhooksScheduleRole')).toEqual(['lambda:InvokeFunction on WebhooksSweeper']);
  });
});

describe('marked values', () => {
  const found = (evidence) => JSON.stringify(evidence).match(/.{0,80}MARKED.{0,40}/g) ?? [];

  test('went down every kind of path', () => {
    const codes = new Set(dev.logs.flatMap(({ code, outcome, message }) => [code, outcome, message]));
    const expected = [
      'change_window',
      'invalid_json',
      'decryption_failed',
      'conflicting_event',
      'store_unavailable',
      'callback_failed',
    ];
    expect([...codes]).toEqual(
      expect.arrayContaining([...expected, 'callback', 'test', 'failed', 'superseded', 'publish failed']),
    );
    expect(JSON.stringify([shown, tables])).toContain(FIELD);
    const toldOf = dev.thrown.filter((each) => found(each).length > 0).map((each) => each.function);
    expect(toldOf).toEqual(expect.arrayContaining(['processor', 'callbacks']));
  });

  test('are in no log, metric, message, template, response or command output', () => {
    const messages = dev.aws.calls.filter(({ action }) => action.startsWith('sqs:'));
    expect(found([dev.logs, dev.stderr, messages, dev.template(), responses, dev.printed])).toEqual([]);
  });

  test('that are credentials or challenges are in no table, no handler, no event bus and no show', () => {
    const calls = dev.aws.calls.filter(({ action }) => action !== 'secretsmanager:PutSecretValue');
    expect(JSON.stringify([tables, calls, dev.handled(), shown])).not.toMatch(/MARKED-|verification_token/);
  });
});

test('the forwarding key is in no log, table, template or output but that of its own command', () => {
  expect(forwardingKey).toHaveLength(44);
  expect(JSON.stringify([dev.logs, dev.stderr, tables, dev.template(), dev.printed, shown])).not.toContain(
    forwardingKey,
  );
});

test('every metric in an alarm or on the dashboard is emitted, made by a log filter, or documented by AWS', () => {
  const DOCUMENTED = [
    ...['Duration', 'Errors', 'Throttles'].map((name) => `AWS/Lambda ${name} FunctionName`),
    'AWS/SQS ApproximateNumberOfMessagesVisible QueueName',
    'AWS/ApiGateway 5xx ApiId',
    ...['4XXError', '5XXError'].map((name) => `AWS/ApiGateway ${name} ApiName`),
  ];
  const emitted = dev.logs.flatMap((line) =>
    (line._aws?.CloudWatchMetrics ?? []).flatMap(({ Namespace, Dimensions: [[dimension]], Metrics }) =>
      Metrics.filter(({ Name }) => typeof line[Name] === 'number').map(
        ({ Name }) => `${Namespace} ${Name} ${dimension}=${line[dimension]}`,
      ),
    ),
  );
  const variant = (props) => receiverStack(props).app.synth().getStackByName('test').template;
  const rest = variant({ webAcl: 'arn:aws:wafv2:us-east-1:111111111111:regional/webacl/test/1' });
  const shared = variant((stack) => ({ api: new HttpApi(stack, 'Api') }));

  for (const template of [dev.template(), rest, shared]) {
    const filtered = ofType(template, 'Logs::MetricFilter').flatMap(({ MetricTransformations }) =>
      MetricTransformations.map(({ MetricNamespace, MetricName }) => `${MetricNamespace} ${MetricName}`),
    );
    const inAlarms = ofType(template, 'CloudWatch::Alarm')
      .flatMap((alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? alarm)
      .map(({ Namespace, MetricName, Dimensions = [] }) => [
        Namespace,
        MetricName,
        ...Dimensions.flatMap(({ Name, Value }) => [Name, spell(Value)]),
      ]);
    const { widgets } = JSON.parse(spell(ofType(template, 'CloudWatch::Dashboard')[0].DashboardBody));
    const onDashboard = widgets
      .flatMap(({ properties }) => properties.metrics ?? [])
      .map((metric) => metric.filter((part) => typeof part === 'string'));
    const watched = [...inAlarms, ...onDashboard]
      .filter((metric) => metric.length > 0)
      .map(([namespace, name, dimension, value, ...more]) =>
        [namespace, name, dimension && (namespace.startsWith('AWS/') ? dimension : `${dimension}=${value}`), ...more]
          .filter(Boolean)
          .join(' '),
      );
    expect(watched.length).toBeGreaterThan(20);
    expect(watched.filter((metric) => ![...emitted, ...filtered, ...DOCUMENTED].includes(metric))).toEqual([]);
  }
});
