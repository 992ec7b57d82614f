import { loggable } from '../../core/errors';
import { REREAD_INTERVAL } from '../../core/store/change-window';

/** The last value read from a store. However often it is asked to, it reads at most once a second. */
export class Reading<T> {
  /** It outlasts a read that fails. */
  value?: T;
  /** When the read that gave `value` began. */
  readAt = -Infinity;
  /** Why the last read failed, if it did. */
  error?: string;
  private triedAt = -Infinity;

  constructor(
    private readonly read: () => Promise<T>,
    private readonly now: () => number,
  ) {}

  /** Never rejects. */
  async refresh(): Promise<void> {
    const startedAt = this.now();
    if (startedAt - this.triedAt < REREAD_INTERVAL) return;
    this.triedAt = startedAt;
    try {
      this.value = await this.read();
      this.readAt = startedAt;
      this.error = undefined;
    } catch (error) {
      // Counted from the failure, so that one request does not wait out the same time-out twice.
      this.triedAt = this.now();
      this.error = `could not be read again (${loggable(error).error})`;
    }
  }
}
