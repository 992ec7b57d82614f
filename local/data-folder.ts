// The folder in which `gvhook dev` keeps its tables and secrets, and tells other commands where it listens.

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { replaceFile } from '../core/busy-files';
import { readJson } from '../core/files';

export const DEFAULT_DATA_FOLDER = '.gvhook';

export const LOCAL_REGION = 'us-east-1';
export const LOCAL_ACCOUNT = '000000000000';
export const LOCAL_CREDENTIALS = { accessKeyId: 'local', secretAccessKey: 'local' } as const;

interface RunningDev {
  readonly pid: number;
  readonly stackName: string;
  /** Stands in for every AWS service. */
  readonly endpoint: string;
}

/** Where a receiver's inspector was last served. */
export interface InspectorAddress {
  readonly port: number;
  readonly token: string;
}

export class DataFolder {
  readonly tables: string;
  readonly secrets: string;
  readonly assembly: string;
  private readonly devFile: string;
  private readonly inspectorsFile: string;

  constructor(readonly path: string) {
    this.tables = resolve(path, 'tables');
    this.secrets = resolve(path, 'secrets.json');
    this.assembly = resolve(path, 'gvhook.out');
    this.devFile = resolve(path, 'dev.json');
    this.inspectorsFile = resolve(path, 'inspectors.json');
  }

  create(): void {
    const isNew = mkdirSync(this.path, { recursive: true, mode: 0o700 }) !== undefined;
    if (isNew) writeFileSync(join(this.path, '.gitignore'), '*\n');
  }

  /** The `dev` that is running here, or the last one if it was killed. */
  lastDev(): RunningDev | undefined {
    return existsSync(this.devFile) ? readJson(this.devFile) : undefined;
  }

  markRunning(dev: RunningDev): void {
    saveJson(this.devFile, dev);
  }

  markStopped(): void {
    rmSync(this.devFile, { force: true });
  }

  lastInspector(receiver: string): InspectorAddress | undefined {
    const { port = 0, token = '' } = this.inspectors()[receiver] ?? {};
    const isSound = Number.isInteger(port) && port > 0 && port <= 65_535 && /^[\w-]{43}$/.test(token);
    return isSound ? { port, token } : undefined;
  }

  keepInspector(receiver: string, { port, token }: InspectorAddress): void {
    saveJson(this.inspectorsFile, { ...this.inspectors(), [receiver]: { port, token } });
  }

  /** A missing or damaged file only means a new address. */
  private inspectors(): Record<string, Partial<InspectorAddress>> {
    try {
      return { ...readJson<object>(this.inspectorsFile) };
    } catch {
      return {};
    }
  }
}

/** A kill leaves the old file or the new one, never a part. */
export function saveJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, JSON.stringify(value, undefined, 2), { mode: 0o600 });
  replaceFile(`${path}.new`, path);
}
