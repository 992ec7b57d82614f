import { parse } from 'dotenv';
import { UserError } from '../../../core/errors';
import { refuseOtherKinds } from '../../../core/file-kind';
import { readText } from '../../../core/files';

export function readEnvFile(path: string | undefined): object {
  if (!path) return {};
  const text = readText(path);
  const variables = parse(text);
  // dotenv passes over what it cannot read, and takes an HTTP header or a line of a page for a variable.
  refuseOtherKinds(path, text, Object.keys(variables).length > 0 ? ['env', 'csv'] : ['env']);
  const taken = ['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_DYNAMODB'].find((name) => name in variables);
  if (!taken) return variables;
  throw new UserError(
    `${taken} in ${path} would move the inbox too. Rename it, and pass it to your own client as its endpoint.`,
  );
}
