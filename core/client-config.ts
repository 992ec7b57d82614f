// The text in GOODVISION_CLIENT. It holds only locations, and none that a deploy or a restart of `dev` changes:
//   gv1:<region>:<inbox>:<subscriptions>:<quarantine>
//   gv1:local:<inbox>:<subscriptions>:<quarantine>:<data folder, in base64url>
export const CLIENT_VARIABLE = 'GOODVISION_CLIENT';

const TABLE = '([\\w.-]{3,255})';
const CONFIG = new RegExp(`^gv1:(local|[a-z]{2,4}(?:-[a-z]+)+-\\d+):${TABLE}:${TABLE}:${TABLE}(?::([\\w-]+))?$`);

export interface ClientLocation {
  readonly tables: Readonly<Record<'inbox' | 'subscriptions' | 'quarantine', string>>;
  readonly region?: string;
  /** In place of a region: the absolute path of the data folder of `gvhook dev`. */
  readonly dataFolder?: string;
}

/** It only joins its parts, so they may be CDK tokens. */
export function writeClientConfig({ tables, region, dataFolder }: ClientLocation): string {
  const folder = dataFolder ? [Buffer.from(dataFolder).toString('base64url')] : [];
  return ['gv1', dataFolder ? 'local' : region, tables.inbox, tables.subscriptions, tables.quarantine, ...folder].join(
    ':',
  );
}

/** Undefined if it is not such a text. */
export function readClientConfig(text: string): ClientLocation | undefined {
  const [, region, inbox = '', subscriptions = '', quarantine = '', folder] = CONFIG.exec(text.trim()) ?? [];
  if (!region || (region === 'local') !== (folder !== undefined)) return undefined;
  const tables = { inbox, subscriptions, quarantine };
  return folder ? { tables, dataFolder: Buffer.from(folder, 'base64url').toString() } : { tables, region };
}
