import type { JSX } from 'preact';
import { visible } from './text';
import { Time } from './time';

const CODE_OR_TIME = /(`[^`\n]+`|(?<![^\s(])\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)(?![\w-]))/;

/** A message written for a terminal. What it has in backticks is set as code, and its times are shown as all others. */
export function Prose({ children }: { children: string }): JSX.Element {
  const marked = (piece: string): JSX.Element | string => {
    if (piece.startsWith('`')) return <code>{piece.slice(1, -1)}</code>;
    return Number.isNaN(Date.parse(piece)) ? piece : <Time at={piece} exact />;
  };
  const pieces = visible(children).split(CODE_OR_TIME);
  return <bdi>{pieces.map((piece, at) => (at % 2 === 1 ? marked(piece) : piece))}</bdi>;
}
