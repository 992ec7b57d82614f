import { type Stats, statSync } from 'node:fs';

/** Compares files with how they were, so an answer is exact at the moment it is asked for, on any file system. */
export class FileChanges {
  private stamps = new Map<string, string>();

  /** Watches these from now on. One that is new to us counts as changed if it was written after `readAt`. */
  watch(paths: Iterable<string>, readAt: number): void {
    const first = (path: string): string => {
      const stats = statsOf(path);
      return stats && stats.mtimeMs > readAt && stats.mtimeMs <= Date.now() + 1 ? 'unread' : stampOf(stats);
    };
    this.stamps = new Map([...paths].map((path) => [path, this.stamps.get(path) ?? first(path)]));
  }

  /** Those that have changed since the last call. */
  take(): string[] {
    const changed: string[] = [];
    for (const [path, before] of this.stamps) {
      const stamp = stampOf(statsOf(path));
      if (stamp === before) continue;
      this.stamps.set(path, stamp);
      changed.push(path);
    }
    return changed;
  }
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'missing';
}
