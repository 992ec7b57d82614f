import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { navigate } from 'wouter-preact/use-browser-location';
import { links } from '../links';
import { Icon } from '../parts/icon';

export function SearchBox(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.ctrlKey || event.metaKey) return;
      if ((event.target as Element).closest('input:not([type=checkbox], [type=radio]), textarea, select, dialog'))
        return;
      event.preventDefault();
      input.current?.select();
      input.current?.focus();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);

  const submit = (event: Event): void => {
    event.preventDefault();
    const id = input.current?.value.trim();
    if (!id) return;
    navigate(links.search(id));
    input.current?.form?.reset();
  };

  return (
    <search class="search-bar">
      <form onSubmit={submit}>
        <Icon name="search" />
        <input
          ref={input}
          type="search"
          aria-label="Search by id"
          aria-keyshortcuts="/"
          placeholder="Find an event, delivery, subscription or customer by id"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
        />
        <kbd>/</kbd>
      </form>
    </search>
  );
}
