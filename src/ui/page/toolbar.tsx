import { useMemo } from 'preact/hooks';
import { groupBy } from '../../base/collections.ts';
import type { Item } from '../protocol.ts';
import { Icon, stateLabels } from './components.tsx';
import type { Model } from './model.ts';
import { hrefTo, navigate, type PageRoute, replaceRoute } from './route.ts';
import { focusView } from './scrolling.ts';
import { filterStateOf } from './selection.ts';

const filterStates = ['failed', 'progressing', 'suspended', 'ready'] as const;

/** `found` holds the items that match the search and the namespace. The state filters count these. */
export function Toolbar({ model, found, route }: { model: Model; found: readonly Item[]; route: PageRoute }) {
  const itemsByState = useMemo(() => groupBy(found, filterStateOf), [found]);
  const namespaces = useMemo(() => {
    const all = new Set([route.namespace, ...[...model.items.values()].map(({ namespace }) => namespace)]);
    return [...all].filter(Boolean).sort();
  }, [model, route.namespace]);
  const leaveSearch = (event: KeyboardEvent) => {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    focusView();
  };

  return (
    <div class="toolbar">
      <nav aria-label="View">
        <a href={hrefTo({ view: '' })} aria-current={route.view !== 'list' && 'page'}>
          Graph
        </a>
        <a href={hrefTo({ view: 'list', path: '' })} aria-current={route.view === 'list' && 'page'}>
          List
        </a>
      </nav>
      <search>
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search"
          aria-keyshortcuts="/"
          placeholder="Name, image, revision or message"
          spellcheck={false}
          value={route.q}
          onInput={({ currentTarget }) => replaceRoute({ q: currentTarget.value, path: '' })}
          onKeyDown={leaveSearch}
        />
        <kbd>/</kbd>
      </search>
      <select
        aria-label="Namespace"
        value={route.namespace}
        onChange={({ currentTarget }) => navigate({ namespace: currentTarget.value, path: '' })}
      >
        <option value="">All namespaces</option>
        {namespaces.map((namespace) => (
          <option key={namespace}>{namespace}</option>
        ))}
      </select>
      {route.path && (
        <button type="button" class="pill" aria-pressed onClick={() => navigate({ path: '' })}>
          Path of {route.path.split('/').at(-1)}
          <Icon name="close" />
        </button>
      )}
      <fieldset aria-label="Show only one state">
        {filterStates.map((state) => (
          <button
            key={state}
            type="button"
            class={itemsByState.has(state) ? `pill ${state}` : 'pill'}
            aria-pressed={route.state === state}
            onClick={() => navigate({ state: route.state === state ? '' : state, path: '' })}
          >
            <Icon name={state} />
            <b>{(itemsByState.get(state)?.length ?? 0).toLocaleString()}</b> {stateLabels[state]}
          </button>
        ))}
      </fieldset>
    </div>
  );
}
