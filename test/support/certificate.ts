import { generate } from 'selfsigned';
import { saved } from './processes';

/** For a TLS server at that address. A client trusts it through the file at `path`. */
export async function certificate(ip = '127.0.0.1') {
  const extensions = [{ name: 'subjectAltName' as const, altNames: [{ type: 7 as const, ip }] }];
  const made = await generate([{ name: 'commonName', value: 'test' }], { algorithm: 'sha256', extensions });
  return { key: made.private, cert: made.cert, path: saved('cert.pem', made.cert) };
}
