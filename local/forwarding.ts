// Where a processor's forwards go under `gvhook dev`. A production backend must never get a laptop's events unasked.
import { UserError } from '../core/errors';
import { DEFAULT_FORWARD_TIMEOUT, type ForwardSettings, isLoopback, urlMistake } from '../core/forwarding/settings';
import { newStoredKey } from '../core/forwarding/signature';
import { type Deployment, ENV } from '../core/settings';
import { evaluate, resourcesOf } from './assembly/template';
import type { LocalSecrets } from './aws/secrets-manager';
import { LOCAL_ACCOUNT, LOCAL_REGION } from './data-folder';
import { type GivenValues, howToGive } from './given-values';
import { secretValueName } from './local-names';
import type { LocalTemplate } from './local-template';

/** On the local AWS endpoint. It prints each request and answers 204: "committed" to a forward, "later" to a gap. */
export const SINK_PATH = '/gvhook/backend';

/** The options of `gvhook dev`. */
export interface ForwardOptions {
  readonly forwardTo?: string;
  readonly reconcileUrl?: string;
}

export interface LocalForwarding {
  /** The `id` of its `Deployment`. */
  readonly receiver: string;
  /** The ARN of the function that gets `variables`. */
  readonly processor: string;
  readonly variables: Readonly<Record<string, string>>;
  readonly secret: string;
  readonly notes: readonly string[];
}

/** The options apply to the receivers that have `forwardTo`, or to all if none has. Creates each key that is missing. */
export function setUpForwarding(
  local: LocalTemplate,
  options: ForwardOptions,
  values: GivenValues,
  { url: endpoint, secrets }: { readonly url: string; readonly secrets: LocalSecrets },
): LocalForwarding[] {
  const withProp = local.deployments.filter(({ forwardingSecret }) => forwardingSecret);
  const isAsked = options.forwardTo !== undefined || options.reconcileUrl !== undefined;
  const sink = endpoint + SINK_PATH;
  return (withProp.length === 0 && isAsked ? local.deployments : withProp).map((deployment) => {
    const prop = propOf(local, deployment);
    const settings = localSettings(prop, options, sink);
    // A key made for `--forward-to` alone stays the key once the prop is added.
    const standIn = `arn:aws:secretsmanager:${LOCAL_REGION}:${LOCAL_ACCOUNT}:secret:${deployment.tables.inbox}-forwarding`;
    const secret = deployment.forwardingSecret ?? standIn;
    secrets.create(secret, secrets.current(standIn)?.SecretString ?? newStoredKey());
    return {
      receiver: deployment.id,
      processor: deployment.processorFunction as string,
      variables: { [ENV.forwardTo]: JSON.stringify(settings), [ENV.forwardingSecret]: secret },
      secret,
      notes: [
        ...describe(settings, sink),
        ...headersNotes(settings, values),
        ...(prop ? [] : ['Once deployed, it forwards nothing until you add the prop forwardTo: { url }.']),
      ],
    };
  });
}

function propOf({ template, lookup }: LocalTemplate, { processorFunction }: Deployment): ForwardSettings | undefined {
  const [, processor] =
    resourcesOf(template, 'AWS::Lambda::Function').find(([id]) => lookup(id, 'Arn') === processorFunction) ?? [];
  const environment = evaluate<{ Variables: Record<string, string> } | undefined>(
    processor?.Properties?.Environment,
    lookup,
  );
  const text = environment?.Variables[ENV.forwardTo];
  return text ? JSON.parse(text) : undefined;
}

export function localSettings(
  prop: ForwardSettings | undefined,
  { forwardTo, reconcileUrl }: ForwardOptions,
  sink: string,
): ForwardSettings {
  const { timeout = DEFAULT_FORWARD_TIMEOUT, inVpc = false } = prop ?? {};
  for (const [option, url] of Object.entries({ '--forward-to': forwardTo, '--reconcile-url': reconcileUrl })) {
    const mistake = url !== undefined && urlMistake(url, inVpc);
    if (mistake) throw new UserError(`${option} ${mistake}.`);
  }
  const ifLocal = (url = ''): string => (isLoopback(url) ? url : sink);
  const urls = {
    url: forwardTo ?? ifLocal(prop?.url),
    reconcileUrl: reconcileUrl ?? (prop?.reconcileUrl && (movedWith(prop, forwardTo) ?? ifLocal(prop.reconcileUrl))),
  };
  const reachesBackend = Object.values(urls).some((url) => url && url !== sink);
  return { ...urls, headersSecret: reachesBackend ? prop?.headersSecret : undefined, timeout, inVpc };
}

/** Where the prop has both URLs on one server, `--forward-to` stands in for that server. */
function movedWith({ url, reconcileUrl = '' }: ForwardSettings, forwardTo: string | undefined): string | undefined {
  if (forwardTo === undefined) return undefined;
  if (reconcileUrl === url) return forwardTo;
  // Not `new URL`: a host that only a deploy knows does not parse.
  const originOf = (text: string): string | undefined => /^https?:\/\/[^/?#]*/i.exec(text)?.[0];
  const origin = originOf(url);
  if (!origin || origin !== originOf(reconcileUrl)) return undefined;
  return new URL(forwardTo).origin + reconcileUrl.slice(origin.length);
}

function headersNotes({ headersSecret }: ForwardSettings, values: GivenValues): string[] {
  if (!headersSecret) return [];
  const name = secretValueName(headersSecret);
  if (values.has(name)) return [`The headers in ${name} go with each request.`];
  return [
    `Nothing is sent until forwardTo.headersSecret has a value: a JSON object of headers, or {} for none. ${howToGive([name])}`,
  ];
}

function describe({ url, reconcileUrl }: ForwardSettings, sink: string): string[] {
  const events =
    url === sink
      ? 'Events are printed here and committed, not sent. To send them, pass --forward-to URL.'
      : `Events go to ${url}. For the key, run: gvhook forwarding secret`;
  const gaps =
    reconcileUrl === sink
      ? 'Questions about gaps are printed here and answered "later". To send them, pass --reconcile-url URL.'
      : `Questions about gaps go to ${reconcileUrl}.`;
  return reconcileUrl ? [events, gaps] : [events];
}
