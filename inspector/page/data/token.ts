// The token comes in the address's fragment, which a browser never sends. It is kept for reloads and new tabs.
const KEY = 'gvhook-token';

let token = '';

export function currentToken(): string {
  return token;
}

/** Calls `onToken` now, and again when this tab or another is given a new one. */
export function watchToken(onToken: (token: string) => void): void {
  const take = (): void => {
    const given = new URLSearchParams(location.hash.slice(1)).get('token');
    if (given !== null) history.replaceState(history.state, '', location.pathname + location.search);
    // Only what can go in a header.
    token = remember(given?.replace(/[^!-~]/g, '')) ?? token;
    onToken(token);
  };
  addEventListener('hashchange', take);
  addEventListener('storage', take);
  take();
}

function remember(given: string | undefined): string | undefined {
  try {
    if (given) localStorage.setItem(KEY, given);
    return localStorage.getItem(KEY) ?? undefined;
  } catch {
    // Storage is turned off, so the token lasts until a reload.
    return given;
  }
}
