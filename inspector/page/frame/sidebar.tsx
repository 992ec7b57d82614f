import './sidebar.css';
import type { JSX } from 'preact';
import { Link, useLocation } from 'wouter-preact';
import { useLive } from '../data/pulse';
import { useSession } from '../data/session';
import { links } from '../links';
import { Badge } from '../parts/badge';
import { Icon, type IconName } from '../parts/icon';

export function Sidebar(): JSX.Element {
  const { stack, environment, isLocal, isDev, canAct } = useSession();
  const { error } = useLive();
  return (
    <header class="sidebar">
      <div class="brand">
        <span class="brand-mark">
          <Icon name="bolt" />
        </span>
        <div>
          <strong>Inspector</strong>
          <span class="muted truncate" title={stack}>
            {stack}
          </span>
        </div>
      </div>
      <nav aria-label="Main">
        <NavLink href={links.overview()} icon="overview" label="Overview" />
        <NavLink href={links.events()} icon="list" label="Events" />
        {isDev && canAct && <NavLink href={links.send()} icon="send" label="Send" />}
      </nav>
      <div class="receiver row">
        <Badge tone={error ? 'bad' : 'good'} icon={error ? 'power' : 'bolt'}>
          {error ? 'Offline' : 'Live'}
        </Badge>
        <Badge tone={environment === 'production' && !isLocal ? 'warn' : 'neutral'} icon={isLocal ? 'flask' : 'layers'}>
          {isLocal ? `Local ${environment}` : environment}
        </Badge>
        {!canAct && (
          <Badge tone="neutral" icon="lock">
            Read-only
          </Badge>
        )}
      </div>
    </header>
  );
}

function NavLink({ href, icon, label }: { href: string; icon: IconName; label: string }): JSX.Element {
  const [path] = useLocation();
  const isWithin = href === links.events() && path === '/event';
  return (
    <Link href={href} class="nav-link" aria-current={path === href ? 'page' : isWithin || undefined}>
      <Icon name={icon} />
      {label}
    </Link>
  );
}
