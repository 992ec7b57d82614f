import { upgradeHead, upgradeRow, upgrading } from '../migrations/old-rows';
import { Control } from './control';
import { Entries } from './entries';
import { Erasures } from './erasures';
import { Flags } from './flags';
import { INBOX_LAYOUT, Inbox } from './inbox';
import { QUARANTINE_LAYOUT, Quarantine } from './quarantine';
import { SUBSCRIPTIONS_LAYOUT, Subscriptions } from './subscriptions';
import type { Layout, Table } from './table';

/** All that the processor can reach. */
export interface StreamStores {
  readonly inbox: Inbox;
  readonly subscriptions: Subscriptions;
  readonly entries: Entries;
  readonly flags: Flags;
  readonly control: Control;
  readonly erasures: Erasures;
}

export interface Stores extends StreamStores {
  readonly quarantine: Quarantine;
}

/** Called once for each table. */
type OpenTable = <Row>(name: 'inbox' | 'subscriptions' | 'quarantine', layout: Layout) => Table<Row>;

export function openStreamStores(open: OpenTable): StreamStores {
  // Five kinds of row share this table, each in partitions of its own.
  const shared = open<never>('subscriptions', SUBSCRIPTIONS_LAYOUT);
  return {
    inbox: new Inbox(upgrading(open('inbox', INBOX_LAYOUT), upgradeRow)),
    subscriptions: new Subscriptions(upgrading(shared, upgradeHead)),
    entries: new Entries(shared),
    flags: new Flags(shared),
    control: new Control(shared),
    erasures: new Erasures(shared),
  };
}

export function openStores(open: OpenTable): Stores {
  return { ...openStreamStores(open), quarantine: new Quarantine(open('quarantine', QUARANTINE_LAYOUT)) };
}
