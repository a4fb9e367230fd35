import { useEffect, useMemo, useState } from 'preact/hooks';

const fields = ['view', 'q', 'namespace', 'state', 'object', 'path'] as const;

/** All of the view lives in the URL's fragment. A field that is absent reads as ''. */
export type Route = Record<(typeof fields)[number], string>;

export const unfiltered = { q: '', namespace: '', state: '', path: '' };

function routeOf(hash: string): Route {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(fields.map((field) => [field, given.get(field) ?? ''])) as Route;
}

/** The link to the present view with some of it changed. */
export function hrefTo(changes: Partial<Route>): string {
  const route = Object.entries({ ...routeOf(location.hash), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(route).toString().replaceAll('%2F', '/')}`;
}

export function go(changes: Partial<Route>): void {
  location.assign(hrefTo(changes));
}

/** As `go`, but leaves no step for the Back button, and is seen at once: for typing. */
export function amend(changes: Partial<Route>): void {
  history.replaceState(null, '', hrefTo(changes));
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return useMemo(() => routeOf(hash), [hash]);
}
