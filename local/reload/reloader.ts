// Keeps the running functions in step with the user's files. From a save until its code is live, invocations wait. If
// the save is broken, the function does not run at all, so its events stay in the inbox and none is failed by it.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { discardFolder } from '../../core/busy-files';
import type { SynthesizedStack } from '../assembly/read-assembly';
import { FileChanges } from './file-changes';
import { type Rebuild, rebuildsOf } from './rebuilds';

const LOOK_EVERY = 100;
/** The fix for a broken save may be in a file that we do not know yet, or be an `npm install`. */
const RETRY_BROKEN_EVERY = 1000;
const RUN_USER_CODE = ['processor', 'callbacks'];

export interface Synthesized {
  readonly stack: SynthesizedStack;
  readonly sources: readonly string[];
  /** When the synth began. */
  readonly readAt: number;
}

export interface ReloadOptions {
  /** For the rebuilt code. It is emptied. */
  readonly folder: string;
  /** What `deploy` reads again, such as the env file. */
  readonly settingsFiles: readonly string[];
  readonly forDebugger: boolean;
  deploy(stack: SynthesizedStack): Promise<unknown>;
  onStart(changed: readonly string[]): void;
  onLive(milliseconds: number): void;
  onBroken(part: string, problem: string): void;
}

export class Reloader {
  private readonly files = new FileChanges();
  private stack!: SynthesizedStack;
  private rebuilds: Rebuild[] = [];
  /** Each rebuilt asset's folders, the one in use first. */
  private readonly folders = new Map<string, string[]>();
  private readonly stale = new Set<Rebuild>();
  private readonly broken = new Map<Rebuild | 'deploy', string>();
  private working?: Promise<void>;
  private isWanted = false;
  private receiverWaits = false;
  private triedAt = 0;
  private builds = 0;

  constructor(
    private readonly options: ReloadOptions,
    first: Synthesized,
  ) {
    rmSync(options.folder, { recursive: true, force: true });
    this.adopt(first);
  }

  /** The stack to start with. For a debugger, the user's code is bundled again. */
  async firstStack(): Promise<SynthesizedStack> {
    if (this.options.forDebugger)
      for (const rebuild of this.rebuilds) if (rebuild.part !== 'receiver') await this.build(rebuild);
    return this.currentStack();
  }

  start(): void {
    setInterval(() => this.look(), LOOK_EVERY);
  }

  /** Takes a new synth. Its code is rebuilt, since a handler may have been saved while it ran. */
  async replace(next: Synthesized): Promise<void> {
    while (this.working) await this.working;
    for (const rebuild of this.rebuilds) void rebuild.dispose?.();
    this.broken.clear();
    this.adopt(next);
    this.reload(this.rebuilds);
  }

  /** Resolves once that function may run, or with the reason why it may not. */
  async untilCurrent(part: string): Promise<string | undefined> {
    const runsUserCode = RUN_USER_CODE.includes(part);
    if (!runsUserCode && !this.rebuilds.some((rebuild) => rebuild.part === part)) return undefined;
    this.look();
    while (this.working && (runsUserCode || this.receiverWaits)) await this.working;
    const isOurs = (what: Rebuild | 'deploy'): boolean => (what === 'deploy' ? runsUserCode : what.part === part);
    return [...this.broken].find(([what]) => isOurs(what))?.[1];
  }

  private adopt({ stack, sources, readAt }: Synthesized): void {
    this.stack = stack;
    this.rebuilds = rebuildsOf(stack.assets, sources, this.options.forDebugger);
    this.watch(readAt);
  }

  private watch(readAt: number): void {
    this.files.watch([...this.rebuilds.flatMap(({ sources }) => sources), ...this.options.settingsFiles], readAt);
  }

  private look(): void {
    const changed = this.files.take();
    const mayRetry = this.broken.size > 0 && !this.working && Date.now() - this.triedAt > RETRY_BROKEN_EVERY;
    if (changed.length > 0) this.options.onStart(changed);
    else if (!mayRetry) return;
    const isAffected = (rebuild: Rebuild): boolean => changed.some((path) => rebuild.isAffectedBy(path));
    this.reload(this.rebuilds.filter((rebuild) => this.broken.has(rebuild) || isAffected(rebuild)));
  }

  private reload(rebuilds: readonly Rebuild[]): void {
    for (const rebuild of rebuilds) this.stale.add(rebuild);
    this.receiverWaits ||= rebuilds.some(({ part }) => part === 'receiver');
    this.isWanted = true;
    this.working ??= this.work();
  }

  private async work(): Promise<void> {
    const startedAt = Date.now();
    while (this.isWanted) {
      this.isWanted = false;
      const readAt = Date.now();
      const rebuilds = [...this.stale];
      this.stale.clear();
      await Promise.all(rebuilds.map((rebuild) => this.build(rebuild)));
      await this.attempt('deploy', async () => {
        this.watch(readAt);
        await this.options.deploy(this.currentStack());
      });
    }
    [this.working, this.receiverWaits, this.triedAt] = [undefined, false, Date.now()];
    if (this.broken.size === 0) this.options.onLive(Date.now() - startedAt);
  }

  private async build(rebuild: Rebuild): Promise<void> {
    const folder = join(this.options.folder, `${rebuild.part}-${++this.builds}`);
    await this.attempt(rebuild, () => rebuild.into(folder));
    const earlier = this.folders.get(rebuild.key) ?? [];
    // The last one stays, since an invocation may still be running in it.
    const unused = this.broken.has(rebuild) ? [folder] : earlier.slice(1);
    this.folders.set(
      rebuild.key,
      [folder, ...earlier].filter((each) => !unused.includes(each)),
    );
    for (const each of unused) discardFolder(each);
  }

  private async attempt(what: Rebuild | 'deploy', work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.broken.delete(what);
    } catch (error) {
      const { message } = error as Error;
      if (this.broken.get(what) !== message)
        this.options.onBroken(what === 'deploy' ? 'processor' : what.part, message);
      this.broken.set(what, message);
    }
  }

  private currentStack(): SynthesizedStack {
    const assets = [...this.stack.assets].map(([key, asset]) => [key, this.folders.get(key)?.[0] ?? asset] as const);
    return { ...this.stack, assets: new Map(assets) };
  }
}
