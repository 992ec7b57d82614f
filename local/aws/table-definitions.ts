// The tables that a template asks for, and how a table on disk differs from one.
import type { KeySchemaElement } from '@aws-sdk/client-dynamodb';
import type { Index, Table } from 'dynalite/db/index.js';
import { evaluate, type Lookup, resourcesOf, type Template } from '../assembly/template';
import { TABLE_TYPES } from '../local-names';

/** The app's other tables too, so that handlers which keep their accounts in one work as they are. */
export function tablesOf(template: Template, lookup: Lookup): Table[] {
  const essentials = ({ IndexName, KeySchema, Projection }: Index): Index => ({ IndexName, KeySchema, Projection });
  return resourcesOf(template, ...TABLE_TYPES).map(([id, { Properties }]) => {
    const table = evaluate<Table>(Properties, lookup);
    return {
      TableName: lookup(id),
      KeySchema: table.KeySchema,
      AttributeDefinitions: table.AttributeDefinitions,
      GlobalSecondaryIndexes: table.GlobalSecondaryIndexes?.map(essentials),
      LocalSecondaryIndexes: table.LocalSecondaryIndexes?.map(essentials),
    };
  });
}

export function keyOf(table: Table): string {
  return describeKey(table, table.KeySchema);
}

export function indexesDiffer(stored: Table, wanted: Table): boolean {
  return describeIndexes(stored) !== describeIndexes(wanted);
}

function describeKey({ AttributeDefinitions }: Table, key: readonly KeySchemaElement[]): string {
  const typeOf = (name?: string): unknown =>
    AttributeDefinitions.find(({ AttributeName }) => AttributeName === name)?.AttributeType;
  return key.map(({ AttributeName }) => `${AttributeName} (${typeOf(AttributeName)})`).join(' + ');
}

function describeIndexes(table: Table): string {
  const describe = ({ IndexName, KeySchema, Projection }: Index): string =>
    JSON.stringify([IndexName, describeKey(table, KeySchema), Projection.ProjectionType, Projection.NonKeyAttributes]);
  const kinds = [table.GlobalSecondaryIndexes, table.LocalSecondaryIndexes];
  return JSON.stringify(kinds.map((indexes = []) => indexes.map(describe).sort()));
}
