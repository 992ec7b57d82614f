import { parse } from 'dotenv';
import { UserError } from '../../../core/errors';
import { readText } from '../../../core/files';

export function readEnvFile(path: string | undefined): object {
  const variables = path ? parse(readText(path)) : {};
  const taken = ['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_DYNAMODB'].find((name) => name in variables);
  if (!taken) return variables;
  throw new UserError(
    `${taken} in ${path} would move the inbox too. Rename it, and pass it to your own client as its endpoint.`,
  );
}
