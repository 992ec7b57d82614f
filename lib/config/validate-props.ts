import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Duration, RemovalPolicy, Token } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { longestWait } from '../../core/forwarding/settings';
import { isId } from '../../core/protocol/built-in-schema';
import { isObject } from '../../core/protocol/exact-json';
import type { DomainProps, ForwardProps, NetworkProps, UserFunctionProps, WebhookReceiverProps } from '../props';
import { forwardUrlMistake } from './forward-url';
import { DEFAULT_PROCESSOR_TIMEOUT, retentionDays } from './settings';

/** What is wrong with a value and how to put it right, after the prop's name. Falsy when nothing is. */
type Rule<T> = (value: T, props: WebhookReceiverProps) => string | string[] | false | undefined;
type Rules<T> = { readonly [Prop in keyof T]-?: Rule<NonNullable<T[Prop]>> };

const REQUIRED = ['applicationId', 'environment', 'productCodes', 'organizationIds'];

const isName = (value: unknown): boolean => isId(value) && value === value.trim();
const isNames = (value: unknown): boolean => Array.isArray(value) && value.length > 0 && value.every(isName);
const isDuration = (value: unknown): value is Duration => typeof (value as Duration)?.toMilliseconds === 'function';

const wholeNumber =
  (min: number, max: number): Rule<number> =>
  (value) =>
    !(Token.isUnresolved(value) || (Number.isInteger(value) && value >= min && value <= max)) &&
    `must be a whole number from ${min} to ${max}`;

const duration =
  (maxSeconds = Infinity): Rule<Duration> =>
  (value) => {
    if (!isDuration(value) || value.isUnresolved()) return 'must be a fixed Duration, such as Duration.minutes(5)';
    if (value.toMilliseconds() < 1000) return 'must be 1 second or more';
    return value.toMilliseconds() > maxSeconds * 1000 && `must be ${maxSeconds} seconds or less`;
  };

const onDisk =
  (kind: 'file' | 'folder' | 'file or folder'): Rule<string> =>
  (path) => {
    if (typeof path !== 'string') return `must be the path of a ${kind}`;
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && kind.includes(found.isDirectory() ? 'folder' : 'file')) return undefined;
    return `names no ${kind}: looked for ${resolve(path)}. Give a path from the folder where cdk runs, or a full one`;
  };

const having =
  (attribute: string, kind: string): Rule<object> =>
  (value) =>
    !(attribute in Object(value)) && `must be ${kind}`;

const listOf =
  (what: string): Rule<readonly string[]> =>
  (names) =>
    !(Array.isArray(names) && names.every(isName)) && `must be a list of ${what}`;

const textsByName =
  (example: string): Rule<object> =>
  (value) =>
    !(isObject(value) && Object.values(value).every((member) => typeof member === 'string')) &&
    `must be like ${example}`;

const flag: Rule<boolean> = (value) => typeof value !== 'boolean' && 'must be true or false';
const text: Rule<string> = (value) => typeof value !== 'string' && 'must be text';
const ownApiOnly: Rule<unknown> = (_, { api }) => api && 'cannot be used with api: set it on the API that you share';
const anything: Rule<unknown> = () => undefined;

const needsVpc: Rule<unknown> = (_, { vpc }) => !vpc && 'does nothing without vpc';

const NETWORK_RULES: Rules<NetworkProps> = {
  vpc: having('vpcId', 'an ec2.IVpc'),
  vpcSubnets: anything,
  securityGroups: anything,
};

const FUNCTION_RULES: Rules<UserFunctionProps> = {
  timeout: duration(900),
  memorySize: wholeNumber(128, 10_240),
  environment: (variables) =>
    Object.keys(variables).some((name) => name.startsWith('GVHOOK_')) && 'may not use names that start with GVHOOK_',
  ...NETWORK_RULES,
  layers: anything,
  architecture: ({ name }) =>
    !['arm64', 'x86_64'].includes(name) && "must be a lambda.Architecture, or in cdk.json 'arm64' or 'x86_64'",
  files: (paths, props) =>
    listOf('paths')(paths, props) || paths.map((path) => onDisk('file or folder')(path, props)).find(Boolean),
  nodeModules: (names, props) =>
    listOf('package names')(names, props) ||
    (!names.every((name) => /^(@\w[\w.-]*\/)?\w[\w.-]*$/.test(name)) && "must name whole packages, such as 'pg'"),
  externalModules: listOf('package names'),
  loader: textsByName("{ '.sql': 'text' }"),
  define: textsByName(`{ 'process.env.STAGE': '"live"' }`),
  inject: (paths, props) =>
    listOf('paths')(paths, props) || paths.map((path) => onDisk('file')(path, props)).find(Boolean),
  tsconfig: onDisk('file'),
  format: (format) => !['esm', 'cjs'].includes(format) && "must be 'esm' or 'cjs'",
  target: text,
  mainFields: listOf('fields of package.json'),
  conditions: listOf('names'),
  minify: flag,
  keepNames: flag,
  sourceMap: flag,
  banner: text,
  footer: text,
};

const DOMAIN_RULES: Rules<DomainProps> = {
  domainName: (name, { domain }) => {
    if (Token.isUnresolved(name)) return undefined;
    if (!/^([a-z0-9-]+\.)+[a-z0-9-]+$/.test(name ?? '')) return 'must be a lower-case name, such as hooks.example.com';
    const zone = domain?.hostedZone?.zoneName;
    return zone && !Token.isUnresolved(zone) && !`.${name}`.endsWith(`.${zone}`) && `must be inside the zone ${zone}`;
  },
  hostedZone: having('hostedZoneId', 'a route53.IHostedZone'),
  certificate: having('certificateArn', 'an acm.ICertificate'),
};

const forwardUrl: Rule<string> = (url, { processorProps, vpc }) =>
  forwardUrlMistake(url, Boolean(processorProps?.vpc ?? vpc));

const kmsKey: Rule<object> = (key, props) =>
  having('keyArn', 'a kms.IKey')(key, props) || ('aliasName' in key && 'must be a key: IAM cannot grant by alias');

const FORWARD_RULES: Rules<ForwardProps> = {
  url: forwardUrl,
  reconcileUrl: forwardUrl,
  headersSecret: (secret, props) =>
    having('secretArn', "a secretsmanager.ISecret that holds the headers, or in cdk.json that secret's name or ARN")(
      secret,
      props,
    ) || mistakesIn({ encryptionKey: secret.encryptionKey }, { encryptionKey: kmsKey }, props),
  timeout: (value, props) => {
    const whole = props.processorProps?.timeout ?? DEFAULT_PROCESSOR_TIMEOUT;
    const mistake = duration()(value, props);
    // A wrong time-out of the processor's is reported under its own name.
    if (mistake || duration()(whole, props)) return mistake;
    const most = longestWait(whole.toMilliseconds());
    return value.toMilliseconds() > most && `must be ${most / 1000} seconds or less, or raise processorProps.timeout`;
  },
};

const RULES: Rules<WebhookReceiverProps> = {
  applicationId: (id) =>
    !isName(id) && "must be the application's id from the GoodVision Console, such as 'app_demo_saas'",
  environment: (name) => !['sandbox', 'production'].includes(name) && "must be 'sandbox' or 'production'",
  productCodes: (codes) => !isNames(codes) && "must list one or more product codes, such as ['relaydesk']",
  organizationIds: (ids) => {
    if (ids === 'any') return undefined;
    if (!isNames(ids)) return "must list one or more organization ids, or be 'any'";
    return ids.includes('any') && "must be 'any' without the brackets to take every organization";
  },
  vpc: NETWORK_RULES.vpc,
  vpcSubnets: needsVpc,
  securityGroups: needsVpc,
  tracing: flag,
  handlers: onDisk('file'),
  processorProps: (value, props) => mistakesIn(value, FUNCTION_RULES, props),
  forwardTo: (value, props) =>
    isObject(value as unknown)
      ? mistakesIn(value, FORWARD_RULES, props, ['url'])
      : "must be like { url: 'https://example.com/goodvision' }",
  encrypted: flag,
  schemas: onDisk('folder'),
  callbacks: (path, props) =>
    onDisk('file')(path, props) || (!props.schemas && 'needs schemas, with the issued request and response schemas'),
  callbackProps: (value, props) => {
    if (!props.callbacks) return 'does nothing without callbacks';
    return mistakesIn(value, { ...FUNCTION_RULES, timeout: () => 'cannot be set: GoodVision waits 5 seconds' }, props);
  },
  activeStatuses: (statuses) => !isNames(statuses) && "must list one or more statuses, such as ['active', 'trialing']",
  gapWindow: duration(),
  onGap: (policy) => !['hold', 'apply'].includes(policy) && "must be 'hold' or 'apply'",
  retryFor: duration(),
  retention: duration(),
  rotationWindow: duration(),
  maxConcurrency: wholeNumber(2, 1000),
  alarmTopic: having('topicArn', 'an sns.ITopic'),
  quietFor: (value, props) =>
    duration()(value, props) || (value.toMilliseconds() < 300_000 && 'must be 5 minutes or more: a number is seconds'),
  lapseWindow: (value, props) => value !== false && duration()(value, props),
  reconcileEvery: (value, props) => value !== false && duration()(value, props),
  encryptionKey: kmsKey,
  logRetention: (value) => {
    if (Token.isUnresolved(value)) return undefined;
    const days = Object.values(RetentionDays).filter(Number.isInteger);
    const known = (typeof value === 'number' || isDuration(value)) && days.includes(retentionDays(value));
    return !known && `must be a number of days that CloudWatch Logs offers: ${days.slice(0, -1).join(', ')}`;
  },
  throttle: (value, props) => {
    const rules = { rateLimit: wholeNumber(1, 1_000_000), burstLimit: wholeNumber(1, 1_000_000) };
    return (
      ownApiOnly(value, props) ||
      mistakesIn(value, rules, props, Token.isUnresolved(value.rateLimit) ? ['burstLimit'] : ['rateLimit'])
    );
  },
  domain: (value, props) =>
    ownApiOnly(value, props) ||
    (!value.hostedZone && !value.certificate && 'needs a hostedZone, a certificate or both') ||
    mistakesIn(value, DOMAIN_RULES, props, ['domainName']),
  api: having('isHttpApi', 'an apigatewayv2.IHttpApi'),
  path: (path) => !/^(\/[\w.-]+)+$/.test(path) && "must be like '/webhooks/goodvision', with no slash at the end",
  webAcl: (acl, props) =>
    ownApiOnly(acl, props) ||
    (typeof acl === 'string'
      ? !Token.isUnresolved(acl) && !/^arn:.*:regional\/webacl\//.test(acl) && 'must be the ARN of a regional web ACL'
      : acl.scope !== 'REGIONAL' && "must be a wafv2.CfnWebACL with scope 'REGIONAL', or its ARN"),
  secretReaders: (readers) =>
    !(Array.isArray(readers) && readers.map(readerArn).every(isIamArn)) &&
    'must list IAM roles, users or their ARNs (not whole accounts, sessions or wildcards)',
  removalPolicy: (policy) =>
    ![RemovalPolicy.RETAIN, RemovalPolicy.DESTROY, RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE].includes(policy) &&
    "must be RemovalPolicy.RETAIN, DESTROY or RETAIN_ON_UPDATE_OR_DELETE: in cdk.json, 'retain' or 'destroy'",
  eventBus: having('eventBusArn', 'an events.IEventBus'),
};

export function readerArn(reader: NonNullable<WebhookReceiverProps['secretReaders']>[number]): string {
  const { roleArn, userArn, arn } = Object(reader);
  return roleArn ?? userArn ?? arn ?? reader;
}

function isIamArn(arn: unknown): boolean {
  return typeof arn === 'string' && (Token.isUnresolved(arn) || /^arn:[\w-]+:iam::\d+:(role|user)\/[^*?]+$/.test(arn));
}

function mistakesIn(value: object, rules: object, props: WebhookReceiverProps, required: string[] = []): string[] {
  const given: Record<string, unknown> = { ...value };
  const known = rules as Record<string, Rule<unknown>>;
  return [...new Set([...required, ...Object.keys(given)])].flatMap((name) => {
    const rule = known[name];
    if (!rule) return `${name} is unknown: use one of ${Object.keys(rules).join(', ')}`;
    if (given[name] === null) return `${name} is null: give it a value or leave it out`;
    const found = (given[name] !== undefined || required.includes(name)) && rule(given[name], props);
    if (!found) return [];
    return typeof found === 'string' ? `${name} ${found}` : found.map((mistake) => `${name}.${mistake}`);
  });
}

/** Every mistake in the props, each with its fix. */
export function propMistakes(props: WebhookReceiverProps): string[] {
  return mistakesIn(props, RULES, props, REQUIRED);
}
