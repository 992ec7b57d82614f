// The settings and context that the `cdk` command would give an app.
import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readJson } from '../../core/files';

/** Windows allows 32,767 characters in one variable. */
const MAX_CONTEXT_IN_ENVIRONMENT = 30_000;

interface ProjectSettings {
  readonly app?: string;
  readonly build?: string;
  readonly context?: object;
}

/** cdk.json goes before cdk.context.json, and that before ~/.cdk.json. */
export function projectSettings(): ProjectSettings {
  const optional = (path: string): ProjectSettings => (existsSync(path) ? readJson(path) : {});
  const [user, project] = [optional(join(homedir(), '.cdk.json')), optional('cdk.json')];
  return {
    app: project.app ?? user.app,
    build: project.build,
    context: { ...user.context, ...optional('cdk.context.json'), ...project.context },
  };
}

/** The variables that hand the context to an app. A large one goes in a file in `outdir`. */
export function contextVariables(context: object, outdir: string): Record<string, string> {
  const text = JSON.stringify(context);
  if (Buffer.byteLength(text) <= MAX_CONTEXT_IN_ENVIRONMENT) return { CDK_CONTEXT_JSON: text };
  const file = join(outdir, 'context-overflow.json');
  writeFileSync(file, text);
  return { CDK_CONTEXT_JSON: '{}', CONTEXT_OVERFLOW_LOCATION_ENV: file };
}
