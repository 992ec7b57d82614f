/** The `forwardTo` prop, as the processor gets it. */
export interface ForwardSettings {
  readonly url: string;
  readonly reconcileUrl?: string;
  /** The name or ARN of the user's secret with the headers for a gate. */
  readonly headersSecret?: string;
  /** In milliseconds. */
  readonly timeout: number;
  /** The processor is in a VPC, where a private service may speak plain HTTP. */
  readonly inVpc: boolean;
}

export const DEFAULT_FORWARD_TIMEOUT = 10_000;

const TIME_TO_RECORD = 3000;

/** How much of an invocation's remaining time may go to waiting for the backend. The rest is for recording the outcome. */
export function longestWait(timeLeft: number): number {
  return Math.max(timeLeft - TIME_TO_RECORD, timeLeft / 2);
}

export function isLoopback(url: string): boolean {
  return URL.canParse(url) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Why events may not be sent there, if so. It does not repeat the URL. */
export function urlMistake(url: unknown, inVpc: boolean): string | undefined {
  if (typeof url !== 'string' || !URL.canParse(url))
    return "must be a full URL, such as 'https://example.com/goodvision'";
  const { protocol, username, password } = new URL(url);
  if (username || password)
    return 'may hold no user or password: a template is no place for one, and requests are signed';
  if (protocol === 'https:' || (protocol === 'http:' && (inVpc || isLoopback(url)))) return undefined;
  return 'must be https, or http only with processorProps.vpc or on loopback';
}
