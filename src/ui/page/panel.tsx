import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Detail, Item, UiAction } from '../protocol.ts';
import { postAction, subscribe } from './api.ts';
import { CheckAgain, Icon, StateLabel, stateLabelOf, TimeAgo, toSentence } from './components.tsx';
import { FollowedImages } from './followed-images.tsx';
import type { Model } from './model.ts';
import { Conditions, Events, Facts, FirstCause, Relations } from './panel-sections.tsx';
import { hrefTo, type PageRoute } from './route.ts';
import { closePanel } from './scrolling.ts';

const wording: Record<UiAction, { button: string; done: string }> = {
  reconcile: { button: 'Reconcile', done: 'A reconcile was requested.' },
  suspend: { button: 'Suspend', done: 'It is suspended until you resume it.' },
  resume: { button: 'Resume', done: 'It was resumed.' },
};

/** Fairlead only updates these kinds' images, and the buttons must not seem to control Argo CD. */
const updaterKinds = ['Application', 'ImageUpdater'];
const updaterOutcomes: Record<UiAction, string> = {
  reconcile: 'A check for new images was requested.',
  suspend: 'Image updates are suspended. Argo CD still syncs.',
  resume: 'Image updates were resumed.',
};

/** The detail of the route's object. Give it a `key`, since its state belongs to one object. */
export function Panel({ model, route, isLive }: { model: Model; route: PageRoute; isLive: boolean }) {
  const id = route.object;
  const item = model.items.get(id);
  const [detail, setDetail] = useState<Detail>();
  const exists = item !== undefined;
  const url = `/api/detail?${new URLSearchParams({ id })}`;
  useEffect(() => (exists ? subscribe<Detail>(url, { onLine: setDetail }) : undefined), [url, exists]);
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
            <p class="status-line">
              <StateLabel state={item.state} label={stateLabelOf(item)} />
              <TimeAgo time={item.since} />
            </p>
            <Actions item={item} detail={detail} isLive={isLive} />
          </>
        )}
        <button
          type="button"
          class="close"
          aria-label="Close"
          aria-keyshortcuts="Escape"
          onClick={closePanel}
        >
          <Icon name="close" />
        </button>
      </div>
      {!item && <p class="remark">It doesn't exist, or you may not see it.</p>}
      {item?.state === 'unseen' && (
        <div class="remark">
          <p>
            Something refers to it, but it was not read: no Grant shares it with your namespace and you may
            not list it, or the reference is newer than the page. Secrets are never read.
          </p>
          <CheckAgain />
        </div>
      )}
      {item && detail && (
        <>
          {detail.cause && <FirstCause cause={detail.cause} model={model} />}
          <FollowedImages id={id} followed={detail.followed} model={model} />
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
  const doneText = (action: UiAction) =>
    updaterKinds.includes(item.kind) ? updaterOutcomes[action] : wording[action].done;
  const run = (action: UiAction) =>
    postAction(action, item.id).then(
      () => setOutcome({ text: doneText(action), failed: false }),
      (error: Error) => setOutcome({ text: toSentence(error.message), failed: true }),
    );
  return (
    <>
      <div class="actions">
        {actions.map((action) => (
          <button
            // Suspend and Resume share a key, so that the button keeps the focus when it toggles.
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
