import { StringConcat, Tokenization } from 'aws-cdk-lib';
import { urlMistake } from '../../core/forwarding/settings';

/** Stands for a part that only a deploy knows. It is valid in a host and in a path. */
const UNKNOWN = 'known-at-deploy';

/** Checks as much of a URL as is known at synth. The processor checks the whole before each request. */
export function forwardUrlMistake(url: unknown, inVpc: boolean): string | undefined {
  if (typeof url !== 'string' || url === '') return urlMistake(url, inVpc);
  const fragments = Tokenization.reverseString(url).mapTokens({ mapToken: () => UNKNOWN });
  const known = String(fragments.join(new StringConcat())).replace(/\{\{resolve:.*?\}\}/g, UNKNOWN);
  if (known.startsWith(UNKNOWN)) return undefined;
  const unknownPort = new RegExp(`:${UNKNOWN}(?=[/?#]|$)`);
  return urlMistake(known.replace(unknownPort, ''), inVpc);
}
