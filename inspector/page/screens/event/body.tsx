import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { Card } from '../../parts/card';
import { CopyButton } from '../../parts/id';
import { visible } from '../../parts/text';

/** A longer body is shown without colour, which would take an element for each value. */
const MAX_COLOURED = 50_000;
const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;

function kindOf(token: string): string {
  if (!token.startsWith('"')) return 'json-literal';
  return token.endsWith(':') ? 'json-key' : 'json-string';
}

function coloured(json: string): (string | JSX.Element)[] {
  if (json.length > MAX_COLOURED) return [json];
  return json.split(TOKEN).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <bdi key={at} dir="ltr" class={kindOf(piece)}>
        {piece}
      </bdi>
    ),
  );
}

export function Body({ title, body }: { title: string; body: string | null }): JSX.Element {
  const pieces = useMemo(() => coloured(visible(body ?? '')), [body]);
  return (
    <Card title={title} actions={body !== null && <CopyButton text={body} label="body" />}>
      {body === null ? (
        <p class="muted">Its content was erased, has expired or was never kept.</p>
      ) : (
        <pre class="json">{pieces}</pre>
      )}
    </Card>
  );
}
