import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { isAwsCallError, UserError } from '../../../core/errors';
import { carryOutExport, type Exporter, originOfTables, planExport } from '../../../core/operations/backup/export';
import type { Counts, Origin } from '../../../core/operations/backup/file';
import { DynamoTable } from '../../../core/store/dynamo-table';
import { openStores } from '../../../core/store/stores';
import { connect, deployedConfig, type TargetOptions } from '../../connection/connect';
import { withProgress } from '../../terminal/progress';
import { write } from '../../terminal/streams';
import { count, output, safe, warn } from '../../terminal/terminal';
import { writeWhole } from './files';

interface ExportOptions extends TargetOptions, Partial<Origin> {
  readonly out?: string;
  readonly inboxTable?: string;
  readonly subscriptionsTable?: string;
  readonly quarantineTable?: string;
}

export function describeCounts({ event, state, quarantined, erasure }: Counts): string {
  return `${count(event, 'event')}, ${count(state, 'state')}, ${count(quarantined, 'quarantined or test event')} and ${count(erasure, 'erasure')}`;
}

export async function exportTables(options: ExportOptions): Promise<void> {
  const { out, inboxTable, subscriptionsTable, quarantineTable, applicationId, environment } = options;
  if (out === '') throw new UserError('--out is empty. Give the name of a file.');
  const byName = [inboxTable, subscriptionsTable, quarantineTable, applicationId, environment].some(
    (value) => value !== undefined,
  );
  const [exporter, origin] = await (byName ? namedTables(options) : receiverTables(options));
  const header = await planExport(exporter, origin);
  if (!header.paused) {
    warn(
      'Warning: the receiver is not paused. An event that it runs from now on may run again where this is restored. For a move, run "gvhook pause" first.',
    );
  }
  const fill = (append: (text: string) => Promise<void>): Promise<Counts> =>
    carryOutExport(exporter, header, (lines) => append(`${lines.join('\n')}\n`));
  const toFile = out !== undefined && out !== '-';
  const counts = await (toFile ? writeWhole(out, fill) : fill(toStandardOutput));
  if (header.paused && !(await planExport(exporter, origin)).paused) {
    warn(
      'Warning: the receiver was resumed during the export. An event that it has run since may run again where this is restored.',
    );
  }
  const done = `Exported ${describeCounts(counts)}.`;
  if (toFile) output(options, { out, ...header, counts }, () => [done]);
  else warn(done);
}

async function toStandardOutput(text: string): Promise<void> {
  const shown = process.stdout.isTTY ? text.split('\n').map(safe).join('\n') : text;
  if (!(await write(process.stdout, shown))) throw new UserError('The export is cut short.');
}

async function receiverTables(options: TargetOptions): Promise<[Exporter, Origin]> {
  const connection = await connect(options);
  return [connection, connection.deployment.settings];
}

/** A receiver that is named too gives the way to AWS, and the application and environment that are expected. */
async function namedTables(options: ExportOptions): Promise<[Exporter, Origin]> {
  const { inboxTable: inbox, subscriptionsTable: subscriptions, quarantineTable: quarantine } = options;
  if (!inbox || !subscriptions || !quarantine) {
    throw new UserError('To read tables by name, give --inbox-table, --subscriptions-table and --quarantine-table.');
  }
  const connection = options.stack || options.local ? await connect(options) : undefined;
  const config = connection?.config ?? (await deployedConfig(options));
  const client = new DynamoDBClient(config);
  const names = { inbox, subscriptions, quarantine };
  const stores = openStores((name, layout) => new DynamoTable(client, names[name], layout));
  const firstPages = { inbox: stores.inbox, subscriptions: stores.subscriptions, quarantine: stores.quarantine };
  for (const [part, store] of Object.entries(firstPages)) {
    await store.scanPage(1).catch((error: unknown) => {
      if (!isAwsCallError(error, 'ResourceNotFoundException')) throw error;
      const name = names[part as keyof typeof names];
      throw new UserError(`There is no table "${name}" in ${config.region}. Check the name, --region and --profile.`);
    });
  }
  const { applicationId, environment } = await originOfTables(stores, {
    ...connection?.deployment.settings,
    ...options,
  });
  if (!applicationId || !environment) {
    throw new UserError(
      'These tables hold no subscription. Say whose they are with --application-id and --environment.',
    );
  }
  return [
    { ...stores, now: Date.now, progress: withProgress },
    { applicationId, environment },
  ];
}
