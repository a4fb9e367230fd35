import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ClusterStatus, Delta, Item } from '../protocol.ts';
import { type ConnectionState, subscribe } from './api.ts';
import { CheckAgain, EmptyState, Icon, toSentence } from './components.tsx';
import { Graph } from './graph.tsx';
import { List } from './list.tsx';
import { Model } from './model.ts';
import { Panel } from './panel.tsx';
import { hrefTo, type PageRoute, unfiltered, useRoute } from './route.ts';
import { closePanel } from './scrolling.ts';
import { filterStateOf, graphItems, searchItems, worstFirst } from './selection.ts';
import { Toolbar } from './toolbar.tsx';

interface ClusterState {
  model: Model;
  status?: ClusterStatus;
  connection: ConnectionState;
}

export function App() {
  const cluster = useCluster();
  const { model, status, connection } = cluster;
  const route = useRoute();
  const found = useMemo(() => searchItems(model, route), [model, route.q, route.namespace]);
  useShortcuts();
  const isLive = connection === 'live' && !status?.trouble;
  const isOpen = connection !== 'signed out' && status?.loaded;

  return (
    <>
      <header>
        <h1>
          <img src="/icon.svg" alt="" />
          Fairlead
        </h1>
        {isOpen && <Toolbar model={model} found={found} route={route} />}
        <p class="connection" role="status">
          <span class="cluster">{status?.name}</span>
          <span
            class={isLive ? 'liveness ready' : 'liveness failed'}
            hidden={connection === 'connecting' || connection === 'signed out'}
          >
            {isLive ? 'Live' : 'Disconnected'}
          </span>
        </p>
      </header>
      {isOpen && <Notices status={status} connection={connection} />}
      {isOpen && <StandbyNotice {...status} />}
      <div class="workspace">
        <main>{emptyStateFor(cluster) ?? <View model={model} found={found} route={route} />}</main>
        {isOpen && route.object && <Panel key={route.object} model={model} route={route} isLive={isLive} />}
      </div>
    </>
  );
}

function View({ model, found, route }: { model: Model; found: readonly Item[]; route: PageRoute }) {
  const items = useMemo(() => {
    const matches = found.filter((item) => !route.state || filterStateOf(item) === route.state);
    return route.view === 'list' ? worstFirst(matches) : graphItems(model, matches, route);
  }, [model, found, route]);
  if (items.length === 0) {
    return (
      <EmptyState icon="search" title="Nothing matches">
        <a class="button" href={hrefTo({ ...unfiltered, view: 'list' })}>
          List everything
        </a>
      </EmptyState>
    );
  }
  return route.view === 'list' ? (
    <List items={items} route={route} />
  ) : (
    <Graph model={model} items={items} route={route} />
  );
}

/** The message to show instead of the graph or the list, if any. */
function emptyStateFor({ model, status, connection }: ClusterState) {
  if (connection === 'signed out') {
    return (
      <EmptyState icon="unseen" title="This browser is not signed in">
        <p>
          A link works once. Open the newest one that <code>fairlead ui</code> printed in your terminal.
        </p>
      </EmptyState>
    );
  }
  if (!status?.loaded) {
    const trouble = connectionErrorOf(status, connection);
    return (
      <EmptyState
        icon={trouble ? 'failed' : 'progressing'}
        title={trouble ? 'Disconnected' : 'Reading the cluster…'}
      >
        <p>{trouble}</p>
      </EmptyState>
    );
  }
  if (status.forbidden) {
    return (
      <EmptyState icon="unseen" title="You may not see anything here">
        <p>{status.gaps.map(toSentence).join(' ')}</p>
        <p>
          Name a namespace of yours with <code>fairlead ui -n NAMESPACE</code>, or ask for the right to list
          and watch.
        </p>
        <CheckAgain />
      </EmptyState>
    );
  }
  if (model.items.size > 0) return undefined;
  return (
    <EmptyState icon="external" title="Nothing here yet">
      <p>
        Apply a GitRepository and a Kustomization, or an Argo CD Application, and they appear here at once.
      </p>
      <p>
        If the cluster doesn't know these kinds, run <code>fairlead install</code> first.
      </p>
    </EmptyState>
  );
}

function connectionErrorOf(
  status: ClusterStatus | undefined,
  connection: ConnectionState,
): string | undefined {
  if (connection === 'lost')
    return 'The command fairlead ui is not answering. If it has stopped, start it again and open its new link.';
  return status?.trouble && `The cluster can't be read: ${status.trouble.replace(/\.$/, '')}. Trying again.`;
}

function Notices({ status, connection }: { status: ClusterStatus; connection: ConnectionState }) {
  const trouble = connectionErrorOf(status, connection);
  if (trouble) {
    return (
      <p class="notice failed" role="alert">
        <Icon name="failed" />
        <span>
          <b>This is the last known state.</b> {trouble}
        </span>
      </p>
    );
  }
  if (status.gaps.length === 0 || status.forbidden) return null;
  return (
    <p class="notice">
      <Icon name="unseen" />
      <span>
        <b>You see part of the cluster.</b> {status.gaps.map(toSentence).join(' ')}
      </span>
      <CheckAgain />
    </p>
  );
}

function StandbyNotice({ standby }: ClusterStatus) {
  if (standby.length === 0) return null;
  return (
    <div class="notice progressing" role="status">
      <Icon name="suspended" />
      <details>
        <summary>
          <b>Flux is running.</b> Fairlead stands by, and writes nothing to the objects that Flux reconciles.
        </summary>
        {standby.map((message) => (
          <p key={message}>{toSentence(message)}</p>
        ))}
      </details>
    </div>
  );
}

function useCluster(): ClusterState {
  const [cluster, setCluster] = useState<ClusterState>({ model: new Model(), connection: 'connecting' });
  useEffect(
    () =>
      subscribe<Delta>('/api/feed', {
        onLine: (delta, isFirst) =>
          setCluster(({ model }) => ({
            model: (isFirst ? new Model() : model).withDelta(delta),
            status: delta.status,
            connection: 'live',
          })),
        onEnd: (connection) => setCluster((last) => ({ ...last, connection })),
      }),
    [],
  );
  return cluster;
}

function useShortcuts(): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
      if (event.key === 'Escape') closePanel();
      else if (event.key === '/') {
        event.preventDefault();
        document.querySelector('input')?.select();
      }
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
