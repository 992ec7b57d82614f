// An older release writes rows that the sweeper's backfill must complete. On AWS a gap in the sweeper's heartbeat shows
// that one has run. Here a switch takes seconds, so `dev` keeps a record of whether anyone else has opened the tables.
import { existsSync } from 'node:fs';
import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { readJson } from '../core/files';
import type { Deployment } from '../core/settings';
import { DynamoTable } from '../core/store/dynamo-table';
import { openStores } from '../core/store/stores';
import { type DataFolder, saveJson } from './data-folder';

interface Saved {
  /** The tables' manifest while this release last had them open. */
  readonly manifest: string;
  /** The inboxes that no other release has written to since their backfill began. A folder may hold several stacks. */
  readonly inboxes: readonly string[];
}

export class BackfillRecord {
  private readonly inboxes: Set<string>;

  constructor(private readonly folder: DataFolder) {
    const saved = existsSync(folder.backfill) ? readJson<Saved>(folder.backfill) : undefined;
    this.inboxes = new Set(saved?.manifest === folder.manifestAtStart ? saved.inboxes : []);
  }

  /** Call it with the tables open, before anything reads them. If `dev` is killed first, the next run does it again. */
  async restartWhereNeeded(dynamodb: DynamoDBClient, deployments: readonly Deployment[]): Promise<void> {
    for (const { tables } of deployments) {
      if (this.inboxes.has(tables.inbox)) continue;
      await openStores((name, layout) => new DynamoTable(dynamodb, tables[name], layout)).control.restartBackfill();
      this.inboxes.add(tables.inbox);
    }
    saveJson(this.folder.backfill, { manifest: this.folder.manifest(), inboxes: [...this.inboxes] } satisfies Saved);
  }
}
