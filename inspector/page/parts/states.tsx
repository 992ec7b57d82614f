// What a screen shows while it has no answer, or an empty one.
import './states.css';
import type { ComponentChildren, JSX } from 'preact';
import type { RequestError } from '../data/client';
import { useLive } from '../data/pulse';
import type { Reading } from '../data/use-read';
import type { Tone } from './badge';
import { Button } from './button';
import { Icon, type IconName } from './icon';
import { Prose } from './prose';

interface Message {
  readonly icon?: IconName;
  readonly title: ComponentChildren;
  readonly children?: ComponentChildren;
  readonly actions?: ComponentChildren;
}

export function Empty({ icon = 'inbox', title, children, actions }: Message): JSX.Element {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} size={20} />
      </span>
      <h2>{title}</h2>
      {children && <p class="muted">{children}</p>}
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

export function Notice(props: Message & { tone: Tone; role?: 'status' | 'alert' }): JSX.Element {
  const { tone, role, icon = 'info', title, children, actions } = props;
  return (
    <div class={`notice tone-${tone}`} role={role}>
      <Icon name={icon} />
      <div class="notice-text">
        <strong>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

export function Loading({ label = 'Loading' }: { label?: string }): JSX.Element {
  return (
    <div class="loading" role="status">
      <span class="visually-hidden">{label}…</span>
      <i />
      <i />
      <i />
    </div>
  );
}

const PROBLEMS: Record<RequestError['kind'], { title: string; icon: IconName; advice?: string }> = {
  token: {
    title: 'This page needs its token',
    icon: 'lock',
    advice: 'Open the whole address that `gvhook dev` or `gvhook ui` printed, with its `#token=`.',
  },
  stopped: {
    title: 'The inspector does not answer',
    icon: 'power',
    advice: 'Start `gvhook dev` again, or resume it, and this page carries on. A new `gvhook ui` prints a new address.',
  },
  credentials: { title: 'Your AWS credentials are missing or have expired', icon: 'lock' },
  denied: { title: 'You are not allowed to do this', icon: 'lock' },
  unreachable: { title: 'AWS cannot be reached', icon: 'warning' },
  'no dev': { title: 'gvhook dev does not answer', icon: 'power' },
  'not found': { title: 'Not found', icon: 'search' },
  'bad request': { title: 'That request is not valid', icon: 'warning' },
  failed: { title: 'Something went wrong', icon: 'warning' },
};

/** `compact` is for above content that is still shown. */
export function Problem(props: { error: RequestError; retry?: () => void; compact?: boolean }): JSX.Element {
  const { error, retry, compact } = props;
  const { title, icon, advice = error.message } = PROBLEMS[error.kind] ?? PROBLEMS.failed;
  const mayPass = !['token', 'not found', 'bad request'].includes(error.kind);
  const actions = retry && mayPass && <Button onClick={retry}>Try again</Button>;
  const message = { title, icon, actions, children: <Prose>{advice}</Prose> };
  if (compact) return <Notice tone="bad" role="alert" {...message} />;
  return (
    <div role="alert">
      <Empty {...message} />
    </div>
  );
}

/** Shows `children` once there is an answer, and until then that it is loading or what went wrong. */
export function Loaded<Answer>(props: {
  reading: Reading<Answer>;
  children: (answer: Answer) => ComponentChildren;
}): JSX.Element {
  const { data, error, reload } = props.reading;
  // The frame already shows what is wrong with the pulse.
  const shownByFrame = useLive().error?.kind;
  if (data === undefined) return error ? <Problem error={error} retry={reload} /> : <Loading />;
  return (
    <>
      {error && error.kind !== shownByFrame && <Problem error={error} retry={reload} compact />}
      {props.children(data)}
    </>
  );
}
