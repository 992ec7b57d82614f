// dynalite ships no types. This is the part of it that we use.
declare module 'dynalite' {
  export default function dynalite(options: { path: string; createTableMs: number }): import('node:http').Server;
}

declare module 'dynalite/db/index.js' {
  type Done = (error?: Error | null) => void;

  interface Rows<T> {
    createValueStream(options: object): AsyncIterable<T>;
  }

  interface TableDescription {
    readonly TableName: string;
    readonly GlobalSecondaryIndexes?: readonly { readonly IndexName: string }[];
  }

  export interface Store {
    readonly db: {
      open(): Promise<void>;
      close(): Promise<void>;
      clear(range: { gte: string; lt: string }): Promise<void>;
    };
    readonly tableDb: Rows<TableDescription>;
    getItemDb(table: string): Rows<object>;
  }

  const db: {
    create(options: { path: string }): Store;
    updateIndexes(store: Store, table: TableDescription, before: undefined, item: object, done: Done): void;
  };
  export default db;
}
