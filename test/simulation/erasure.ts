// Follows each piece of content by its marker, which starts with its customer's letter, and checks that what an
// `erase` has removed never returns.
import type { Scheduler } from './scheduler';

const markerOf = (row) => /"marker":"(\w+)"/.exec(row.event ?? row.summary ?? '')?.[1];

export class Erasure {
  /** The customers of which an erase has left nothing, and nothing has been stored since. */
  private readonly gone = new Set<string>();
  private readonly known = new Set<string>();
  private readonly erased = new Set<string>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly allRows: () => object[],
  ) {}

  appeared(marker: string) {
    this.known.add(marker);
  }

  written(row) {
    const marker = markerOf(row);
    if (!marker) return;
    this.appeared(marker);
    this.gone.delete(marker[0]);
    this.scheduler.check(!this.erased.has(marker), 'erased content came back to a table', marker);
  }

  handedOver(marker: string) {
    this.scheduler.check(!this.erased.has(marker), 'erased content reached a handler', marker);
  }

  askedAbout(customer: string) {
    this.scheduler.check(!this.gone.has(customer), 'an erased subscription was asked about', customer);
  }

  /** An erase answers for all that had reached us when it began. Returns what to call when it has finished. */
  begin(customer: string) {
    const markers = [...this.known].filter((marker) => marker.startsWith(customer));
    return () => {
      for (const marker of markers) this.erased.add(marker);
      const stored = this.allRows().map(markerOf);
      const left = stored.find((marker) => this.erased.has(marker));
      if (!stored.some((marker) => marker?.startsWith(customer))) this.gone.add(customer);
      this.scheduler.check(!left, 'erased content is still in a table', left);
    };
  }
}
