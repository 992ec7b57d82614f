import type { JSX } from 'preact';
import type { ShownEvent } from '../../../api';
import { Card } from '../../parts/card';
import { type Column, Table } from '../../parts/table';
import { Text } from '../../parts/text';

type Changed = NonNullable<ShownEvent['changed']>;

const ABSENT = <span class="muted">not set</span>;

const COLUMNS: readonly Column<Changed['fields'][number]>[] = [
  { name: 'Field', class: 'change-field', cell: ({ field }) => <Text>{field}</Text> },
  {
    name: 'Before',
    cell: ({ from }) =>
      from === undefined ? (
        ABSENT
      ) : (
        <del class="mono tone-bad">
          <Text>{from}</Text>
        </del>
      ),
  },
  {
    name: 'After',
    cell: ({ to }) =>
      to === undefined ? (
        ABSENT
      ) : (
        <ins class="mono tone-good">
          <Text>{to}</Text>
        </ins>
      ),
  },
];

export function Changes({ sinceVersion, fields, applied }: Changed): JSX.Element {
  const title = `${applied ? 'Changed since' : 'Not applied: differs from'} version ${sinceVersion}`;
  return (
    <Card title={title} flush={fields.length > 0}>
      {fields.length > 0 ? (
        <Table label={title} class="field-changes" columns={COLUMNS} rows={fields} rowKey={({ field }) => field} />
      ) : (
        <p class="muted">Nothing but the version.</p>
      )}
    </Card>
  );
}
