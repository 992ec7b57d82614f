import { unwatchFile, watchFile } from 'node:fs';
import { dirname } from 'node:path';
import type { Assembly } from '../../../local/assembly/read-assembly';
import { explain } from '../../terminal/explain';
import { warn } from '../../terminal/terminal';

/** Reloads when a source changes, one reload at a time. After a failure, the last good handlers go on serving. */
export function watch(assembly: Assembly, envFile: string | undefined, reload: () => Promise<Assembly>): void {
  let { sources } = assembly;
  let watched: readonly string[] = [];
  let queue: Promise<void> = Promise.resolve();
  let queued = false;

  // By polling, because editors save by replacing the file.
  function follow(paths: readonly string[]): void {
    const wanted = [...new Set(envFile ? [...paths, envFile] : paths)];
    for (const path of watched) if (!wanted.includes(path)) unwatchFile(path);
    for (const path of wanted) if (!watched.includes(path)) watchFile(path, { interval: 200 }, changed);
    watched = wanted;
  }

  function changed(): void {
    if (queued) return;
    queued = true;
    queue = queue.then(async () => {
      queued = false;
      // If this fails, the fix may be a file that does not exist yet.
      follow([...sources, ...sources.map(dirname)]);
      try {
        ({ sources } = await reload());
        follow(sources);
      } catch (error) {
        warn(`${explain(error)} The last good handlers are still running.`);
      }
    });
  }
  follow(sources);
}
