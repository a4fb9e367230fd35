import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ClusterStatus, Delta, Item } from '../protocol.ts';
import { type Connection, follow } from './api.ts';
import { Graph } from './graph.tsx';
import { List } from './list.tsx';
import { Model } from './model.ts';
import { Panel } from './panel.tsx';
import { Blank, CheckAgain, Icon, sentence } from './parts.tsx';
import { go, hrefTo, type Route, unfiltered, useRoute } from './route.ts';
import { focusView } from './scrolling.ts';
import { graphed, searched, tallyOf, worstFirst } from './selection.ts';
import { Toolbar } from './toolbar.tsx';

interface Cluster {
  model: Model;
  status?: ClusterStatus;
  connection: Connection;
}

export function App() {
  const cluster = useCluster();
  const { model, status, connection } = cluster;
  const route = useRoute();
  const found = useMemo(() => searched(model, route), [model, route.q, route.namespace]);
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
            class={isLive ? 'pulse ready' : 'pulse failed'}
            hidden={connection === 'connecting' || connection === 'signed out'}
          >
            {isLive ? 'Live' : 'Disconnected'}
          </span>
        </p>
      </header>
      {isOpen && <Notices status={status} connection={connection} />}
      <div class="workspace">
        <main>{obstacleIn(cluster) ?? <View model={model} found={found} route={route} />}</main>
        {isOpen && route.object && <Panel key={route.object} model={model} route={route} isLive={isLive} />}
      </div>
    </>
  );
}

function View({ model, found, route }: { model: Model; found: readonly Item[]; route: Route }) {
  const items = useMemo(() => {
    const matches = found.filter((item) => !route.state || tallyOf(item) === route.state);
    return route.view === 'list' ? worstFirst(matches) : graphed(model, matches, route);
  }, [model, found, route]);
  if (items.length === 0) {
    return (
      <Blank icon="search" title="Nothing matches">
        <a class="button" href={hrefTo({ ...unfiltered, view: 'list' })}>
          List everything
        </a>
      </Blank>
    );
  }
  return route.view === 'list' ? (
    <List items={items} route={route} />
  ) : (
    <Graph model={model} items={items} route={route} />
  );
}

/** What stands in the place of the graph or the list, if anything must. */
function obstacleIn({ model, status, connection }: Cluster) {
  if (connection === 'signed out') {
    return (
      <Blank icon="unseen" title="This browser is not signed in">
        <p>
          A link works once. Open the newest one that <code>fairlead ui</code> printed in your terminal.
        </p>
      </Blank>
    );
  }
  if (!status?.loaded) {
    const trouble = troubleOf(status, connection);
    return (
      <Blank
        icon={trouble ? 'failed' : 'progressing'}
        title={trouble ? 'Disconnected' : 'Reading the cluster…'}
      >
        <p>{trouble}</p>
      </Blank>
    );
  }
  if (status.forbidden) {
    return (
      <Blank icon="unseen" title="You may not see anything here">
        <p>{status.gaps.map(sentence).join(' ')}</p>
        <p>
          Name a namespace of yours with <code>fairlead ui -n NAMESPACE</code>, or ask for the right to list
          and watch.
        </p>
        <CheckAgain />
      </Blank>
    );
  }
  if (model.items.size > 0) return undefined;
  return (
    <Blank icon="external" title="Nothing here yet">
      <p>Apply a GitRepository and a Kustomization, and they appear here at once.</p>
      <p>
        If the cluster doesn't know these kinds, run <code>fairlead install</code> first.
      </p>
    </Blank>
  );
}

function troubleOf(status: ClusterStatus | undefined, connection: Connection): string | undefined {
  if (connection === 'lost')
    return 'The command fairlead ui is not answering. If it has stopped, start it again and open its new link.';
  return status?.trouble && `The cluster can't be read: ${status.trouble.replace(/\.$/, '')}. Trying again.`;
}

function Notices({ status, connection }: { status: ClusterStatus; connection: Connection }) {
  const trouble = troubleOf(status, connection);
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
        <b>You see part of the cluster.</b> {status.gaps.map(sentence).join(' ')}
      </span>
      <CheckAgain />
    </p>
  );
}

function useCluster(): Cluster {
  const [cluster, setCluster] = useState<Cluster>({ model: new Model(), connection: 'connecting' });
  useEffect(
    () =>
      follow<Delta>('/api/feed', {
        onLine: (delta, isFirst) =>
          setCluster(({ model }) => ({
            model: (isFirst ? new Model() : model).after(delta),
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
      if (event.key === 'Escape') {
        focusView();
        go({ object: '' });
      } else if (event.key === '/') {
        event.preventDefault();
        document.querySelector('input')?.select();
      }
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
