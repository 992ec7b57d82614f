// Signs with aws4, which is smaller than the SDK's signer and does half as much hashing.
import { buildQueryString } from '@smithy/core/protocols';
import type { HttpRequest, RequestSigner } from '@smithy/types';
import aws4, { type Credentials } from 'aws4';

export function pathWithQuery({ path, query = {} }: HttpRequest): string {
  const search = buildQueryString(query);
  return search ? `${path}?${search}` : path;
}

export function signer(service: string, region: string | undefined, credentials: Credentials): RequestSigner {
  return {
    // The SDK's date allows for a clock that AWS has found to be wrong.
    async sign(request, { signingDate = new Date() } = {}) {
      const date = new Date(signingDate).toISOString().replace(/[-:]|\.\d+/g, '');
      const headers: Record<string, string> = { ...request.headers, 'x-amz-date': date };
      if (credentials.sessionToken) headers['x-amz-security-token'] = credentials.sessionToken;
      const { method, hostname, body } = request;
      const toSign = { service, region, method, hostname, path: pathWithQuery(request), headers, body };
      const signing = new aws4.RequestSigner({ ...toSign, doNotModifyHeaders: true }, credentials);
      signing.datetime = date;
      headers.authorization = signing.authHeader();
      return { ...request, headers };
    },
  };
}
