import './button.css';
import type { ButtonHTMLAttributes, ComponentChildren, JSX } from 'preact';
import { Link } from 'wouter-preact';
import { Icon, type IconName } from './icon';

interface Look {
  readonly primary?: boolean;
  /** No border until it is pointed at. */
  readonly quiet?: boolean;
  readonly icon?: IconName;
  readonly children?: ComponentChildren;
}

function classOf({ primary, quiet }: Look): string {
  return `button${primary ? ' primary' : ''}${quiet ? ' quiet' : ''}`;
}

export function Button({ primary, quiet, icon, children, ...rest }: Look & ButtonHTMLAttributes): JSX.Element {
  return (
    <button type="button" class={classOf({ primary, quiet })} {...rest}>
      {icon && <Icon name={icon} size={14} />}
      {children}
    </button>
  );
}

export function ButtonLink({ href, icon, children, ...look }: Look & { href: string }): JSX.Element {
  return (
    <Link href={href} class={classOf(look)}>
      {icon && <Icon name={icon} size={14} />}
      {children}
    </Link>
  );
}
