import type { JSX } from 'preact';
import { visible } from '../parts/text';
import { Time } from '../parts/time';

const ISO_TIME = /(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))/;

/** Text whose ISO times are shown like every other time. */
export function TimedText({ children }: { children: string }): JSX.Element {
  const pieces = visible(children).split(ISO_TIME);
  const isTime = (piece: string, at: number): boolean => at % 2 === 1 && !Number.isNaN(Date.parse(piece));
  return <bdi>{pieces.map((piece, at) => (isTime(piece, at) ? <Time key={at} exact at={piece} /> : piece))}</bdi>;
}
