import './page-header.css';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { Text, visible } from './text';

interface Props {
  readonly title: string;
  /** What kind of thing the title names, such as "Customer". */
  readonly kind?: string;
  /** Beside the title. */
  readonly badge?: ComponentChildren;
  readonly actions?: ComponentChildren;
  /** Under the title. */
  readonly children?: ComponentChildren;
}

/** Every screen has one, also while it loads. It names the browser's tab too. */
export function PageHeader({ title, kind, badge, actions, children }: Props): JSX.Element {
  useEffect(() => {
    document.title = [visible(title), kind, 'gvhook inspector'].filter(Boolean).join(' · ');
  }, [title, kind]);
  return (
    <div class="page-header">
      <div class="page-heading">
        {kind && <p class="page-kind">{kind}</p>}
        <div class="row">
          <h1 class="clamp">
            <Text>{title}</Text>
          </h1>
          {badge}
        </div>
        {children && <div class="muted">{children}</div>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}
