import './id.css';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { Icon } from './icon';
import { Text, visible } from './text';

const NOTICE_LENGTH = 1500;

/** `label` says what is copied, as in "Copy event id". */
export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [notice, setNotice] = useState<'Copied' | 'Could not copy'>();
  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_LENGTH);
    return () => clearTimeout(timer);
  }, [notice]);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setNotice('Copied'),
      () => setNotice('Could not copy'),
    );
  return (
    <button type="button" class="copy" aria-label={`Copy ${label}`} title={`Copy ${label}`} onClick={copy}>
      <Icon name={notice ? (notice === 'Copied' ? 'check' : 'close') : 'copy'} size={14} />
      <span class="visually-hidden" aria-live="polite">
        {notice}
      </span>
    </button>
  );
}

/** An id on one line, cut to fit, with a button that copies all of it. */
export function Id({ value, href, label = 'id' }: { value: string; href?: string; label?: string }): JSX.Element {
  const shown = { class: 'mono truncate', title: visible(value), children: <Text>{value}</Text> };
  return (
    <span class="id">
      {href ? <Link href={href} {...shown} /> : <span {...shown} />}
      <CopyButton text={value} label={label} />
    </span>
  );
}
