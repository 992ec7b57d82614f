// Signs with aws4, which is smaller than the SDK's signer and does half as much hashing.
import { buildQueryString } from '@smithy/core/protocols';
import type { HttpRequest, RequestSigner } from '@smithy/types';
import aws4, { type Credentials } from 'aws4';

function pathWithQuery({ path, query = {} }: HttpRequest): string {
  const search = buildQueryString(query);
  return search ? `${path}?${search}` : path;
}

export function signer(service: string, region: string | undefined, credentials: Credentials): RequestSigner {
  return {
    // The SDK's date allows for a clock that AWS has found to be wrong.
    async sign(request, { signingDate = new Date() } = {}) {
      // The request is signed in place, and a retry signs it again.
      const { method, hostname, headers, body } = request;
      const date = compactDate(new Date(signingDate).getTime());
      headers['x-amz-date'] = date;
      if (credentials.sessionToken) headers['x-amz-security-token'] = credentials.sessionToken;
      const path = pathWithQuery(request);
      const signing = new aws4.RequestSigner(
        { service, region, method, hostname, path, headers, body, doNotModifyHeaders: true },
        credentials,
      );
      signing.datetime = date;
      headers.authorization = signing.authHeader();
      return request;
    },
  };
}

let last = { second: Number.NaN, text: '' };

/** As in 20270102T030405Z. Formatting a date is slow, and an event's calls mostly share a second. */
function compactDate(time: number): string {
  const second = Math.floor(time / 1000);
  if (second !== last.second) last = { second, text: new Date(time).toISOString().replace(/[-:]|\.\d+/g, '') };
  return last.text;
}
