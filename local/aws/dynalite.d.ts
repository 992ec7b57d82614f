// dynalite ships no types. This is the part of it that we use.
declare module 'dynalite' {
  export default function dynalite(options: { path: string; createTableMs: number }): import('node:http').Server;
}

declare module 'dynalite/db/index.js' {
  import type { AttributeDefinition, KeySchemaElement, Projection } from '@aws-sdk/client-dynamodb';

  type Done = (error?: Error | null) => void;

  interface Rows<T> {
    createValueStream(options: object): AsyncIterable<T>;
  }

  export interface Index {
    readonly IndexName: string;
    readonly KeySchema: KeySchemaElement[];
    readonly Projection: Projection;
  }

  export interface Table {
    readonly TableName: string;
    readonly TableStatus?: string;
    readonly KeySchema: KeySchemaElement[];
    readonly AttributeDefinitions: AttributeDefinition[];
    readonly GlobalSecondaryIndexes?: Index[];
    readonly LocalSecondaryIndexes?: Index[];
  }

  export type Write = { type: 'put'; key: string; value: object } | { type: 'del'; key: string };

  export interface Store {
    readonly db: {
      open(): Promise<void>;
      close(): Promise<void>;
      keys(range: { gte: string; lt: string }): AsyncIterable<string>;
      iterator(range: { gte: string; lt: string }): AsyncIterable<[string, object]>;
      batch(writes: Write[]): Promise<void>;
    };
    readonly tableDb: Rows<Table>;
    getItemDb(table: string): Rows<object>;
  }

  const db: {
    create(options: { path: string }): Store;
    updateIndexes(
      store: Store,
      table: Table,
      before: object | undefined,
      after: object | null | undefined,
      done: Done,
    ): void;
    getIndexActions(
      indexes: Index[],
      before: undefined,
      item: object,
      table: Table,
    ): { puts: { index: string; key: string; item: object }[] };
    /** Visits each attribute of a key until `visit` returns something. */
    traverseKey<T>(
      table: Table,
      key: KeySchemaElement[],
      visit: (name: string, type: string, isPartition: boolean) => T,
    ): T | undefined;
    validateKeyPiece(item: object, name: string, type: string, isPartition: boolean): Error | null | undefined;
  };
  export default db;
}
