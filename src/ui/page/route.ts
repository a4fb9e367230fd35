import { useEffect, useMemo, useState } from 'preact/hooks';

const fields = ['view', 'q', 'namespace', 'state', 'object', 'path'] as const;

/** All view state lives in the URL's fragment. An absent field reads as ''. */
export type PageRoute = Record<(typeof fields)[number], string>;

export const unfiltered = { q: '', namespace: '', state: '', path: '' };

function routeOf(hash: string): PageRoute {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(fields.map((field) => [field, given.get(field) ?? ''])) as PageRoute;
}

/** A link to the current route with these changes. */
export function hrefTo(changes: Partial<PageRoute>): string {
  const route = Object.entries({ ...routeOf(location.hash), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(route).toString().replaceAll('%2F', '/')}`;
}

export function navigate(changes: Partial<PageRoute>): void {
  location.assign(hrefTo(changes));
}

/** Like `navigate`, but synchronous and with no history entry. Used while typing. */
export function replaceRoute(changes: Partial<PageRoute>): void {
  history.replaceState(null, '', hrefTo(changes));
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): PageRoute {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return useMemo(() => routeOf(hash), [hash]);
}
