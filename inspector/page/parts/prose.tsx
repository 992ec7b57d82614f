import type { JSX } from 'preact';
import { visible } from './text';

/** A message written for a terminal: what it has in backticks is set as code. */
export function Prose({ children }: { children: string }): JSX.Element {
  const pieces = visible(children).split(/`([^`\n]+)`/);
  return <bdi>{pieces.map((piece, at) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece))}</bdi>;
}
