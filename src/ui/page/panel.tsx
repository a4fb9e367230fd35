import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action, Detail, Item } from '../protocol.ts';
import { act, follow } from './api.ts';
import type { Model } from './model.ts';
import { Conditions, Events, Facts, FirstCause, Relations } from './panel-sections.tsx';
import { Ago, CheckAgain, Icon, State, sentence } from './parts.tsx';
import { go, hrefTo, type Route } from './route.ts';
import { focusView } from './scrolling.ts';

const wording: Record<Action, { button: string; done: string }> = {
  reconcile: { button: 'Reconcile', done: 'A reconcile was requested.' },
  suspend: { button: 'Suspend', done: 'It is suspended until you resume it.' },
  resume: { button: 'Resume', done: 'It was resumed.' },
};

/** The detail of the route's object. Another object needs another instance. */
export function Panel({ model, route, isLive }: { model: Model; route: Route; isLive: boolean }) {
  const id = route.object;
  const item = model.items.get(id);
  const [detail, setDetail] = useState<Detail>();
  const exists = item !== undefined;
  useEffect(
    () =>
      exists
        ? follow<Detail>(`/api/detail?${new URLSearchParams({ id })}`, { onLine: setDetail })
        : undefined,
    [id, exists],
  );
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);

  return (
    <aside aria-label="Detail">
      <div class="panel-head">
        <p class="kind">{item && [item.kind, item.namespace].filter(Boolean).join(' in ')}</p>
        <h2 ref={heading} tabIndex={-1}>
          {item?.name ?? id}
        </h2>
        {item && (
          <>
            <p class="standing">
              <State state={item.state} />
              <Ago time={item.since} />
            </p>
            <Actions item={item} detail={detail} isLive={isLive} />
          </>
        )}
        <button
          type="button"
          class="close"
          aria-label="Close"
          aria-keyshortcuts="Escape"
          onClick={() => {
            focusView();
            go({ object: '' });
          }}
        >
          <Icon name="close" />
        </button>
      </div>
      {!item && <p class="remark">It doesn't exist, or you may not see it.</p>}
      {item?.state === 'unseen' && (
        <div class="remark">
          <p>
            Something refers to it, but it was not read: you may not list it, or the reference is newer than
            the page. Secrets and ConfigMaps are never read.
          </p>
          <CheckAgain />
        </div>
      )}
      {item && detail && (
        <>
          {detail.cause && <FirstCause cause={detail.cause} model={model} />}
          <Facts facts={detail.facts} />
          <Relations id={id} model={model} />
          <Conditions conditions={detail.conditions} />
          <Events detail={detail} />
        </>
      )}
    </aside>
  );
}

function Actions({ item, detail, isLive }: { item: Item; detail: Detail | undefined; isLive: boolean }) {
  const [outcome, setOutcome] = useState({ text: '', failed: false });
  const { actions = [], mayAct = false } = detail ?? {};
  const run = (action: Action) =>
    act(action, item.id).then(
      () => setOutcome({ text: wording[action].done, failed: false }),
      (error: Error) => setOutcome({ text: sentence(error.message), failed: true }),
    );
  return (
    <>
      <div class="actions">
        {actions.map((action) => (
          <button
            // Suspend turns into Resume under the focus, so they are one button.
            key={action === 'reconcile'}
            type="button"
            class={action === 'suspend' ? 'button' : 'button primary'}
            disabled={!mayAct || !isLive}
            onClick={() => run(action)}
          >
            <Icon name={action} />
            {wording[action].button}
          </button>
        ))}
        <a class="button" href={hrefTo({ view: '', path: item.id })}>
          <Icon name="path" />
          Show its path
        </a>
      </div>
      <p class={outcome.failed ? 'outcome failed' : 'outcome'} role="status">
        {actions.length > 0 && !mayAct ? 'You may see this object, but not change it.' : outcome.text}
      </p>
    </>
  );
}
