const MAX_AGE = 5 * 60_000;

/** Keeps what `read` gives for five minutes. A failure is not kept. */
export class CachedSecret<T> {
  private kept?: { readonly value: T; readonly readAt: number };

  constructor(
    private readonly read: () => Promise<T>,
    private readonly now: () => number,
  ) {}

  /** A value that was read at or before `staleAt` is read again. */
  async get(staleAt = -Infinity): Promise<T> {
    const now = this.now();
    if (!this.kept || this.kept.readAt <= Math.max(staleAt, now - MAX_AGE))
      this.kept = { value: await this.read(), readAt: now };
    return this.kept.value;
  }

  forget(): void {
    this.kept = undefined;
  }
}
