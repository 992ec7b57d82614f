import './mark.css';
import type { JSX } from 'preact';
import { Icon } from '../parts/icon';
import { LOOKS, type Standing } from './standing';

/** A step's shape. The word for it always stands beside it. */
export function Mark({ standing }: { standing: Standing }): JSX.Element {
  const { tone, icon } = LOOKS[standing];
  return (
    <span class={`mark mark-${standing} tone-${tone}`}>
      <Icon name={icon} size={14} />
    </span>
  );
}
