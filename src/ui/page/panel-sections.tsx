import { Fragment } from 'preact';
import { useState } from 'preact/hooks';
import type { Detail, DetailCause, DetailCondition, DetailFault, Item, ItemLink } from '../protocol.ts';
import { describeAccess, Icon, shortRevision, stateLabels, TimeAgo, toSentence } from './components.tsx';
import { badgeEnd } from './layout.ts';
import type { Model } from './model.ts';
import { hrefTo } from './route.ts';
import { worstFirst } from './selection.ts';

const INITIAL_RELATIONS = 8;

const relationLabels: Record<ItemLink['relation'], { into: string; outOf: string }> = {
  image: { into: 'Takes tags from', outOf: 'Gives tags to' },
  choice: { into: 'Follows', outOf: 'Followed by' },
  commit: { into: 'Gets commits from', outOf: 'Commits to' },
  update: { into: 'Updated by', outOf: 'Updates' },
  source: { into: 'Source', outOf: 'Source of' },
  dependency: { into: 'Waits for', outOf: 'Needed by' },
  data: { into: 'Takes values from', outOf: 'Gives values to' },
  applies: { into: 'Applied by', outOf: 'Applies' },
  notice: { into: 'Hears from', outOf: 'Notifies' },
};

export function ObjectLink({ item: { id, kind, namespace, name, state } }: { item: Item }) {
  return (
    <a class={`object-link ${state}`} href={hrefTo({ object: id })} title={stateLabels[state]}>
      <Icon name={state} />
      <span>
        <span class="kind">{kind}</span> {namespace && `${namespace}/`}
        <b>{name}</b>
      </span>
    </a>
  );
}

export function FirstCause({ cause, model }: { cause: DetailCause; model: Model }) {
  const chain = model.pick(cause.chain);
  return (
    <section class={`cause ${chain.at(-1)?.state}`} aria-label="First cause">
      <h3>First cause: {cause.reason}</h3>
      {chain.length > 1 && (
        <ol>
          {chain.slice(1).map((item) => (
            <li key={item.id}>
              <ObjectLink item={item} />
            </li>
          ))}
        </ol>
      )}
      <FaultText fault={cause} />
    </section>
  );
}

export function FaultText({ fault: { message, fix, grant } }: { fault: DetailFault }) {
  return (
    <>
      <p class="text">{toSentence(message)}</p>
      {fix && (
        <p class="text">
          <b>Fix:</b> {fix}
        </p>
      )}
      {grant && <Snippet text={grant} />}
    </>
  );
}

function Snippet({ text }: { text: string }) {
  const [label, setLabel] = useState('Copy');
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setLabel('Copied'),
      () => setLabel('Not copied'),
    );
  return (
    <div class="snippet">
      <pre class="text">{text}</pre>
      <button type="button" class="button" aria-live="polite" onClick={copy}>
        {label}
      </button>
    </div>
  );
}

export function Facts({ facts }: Pick<Detail, 'facts'>) {
  if (facts.length === 0) return null;
  return (
    <section aria-label="Facts">
      <dl>
        {facts.map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>
              <code class="text">{value}</code>
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}

export function Relations({ id, model }: { id: string; model: Model }) {
  const groups = new Map<string, Map<string, ItemLink>>();
  const add = (label: string, other: string, link: ItemLink) =>
    groups.set(label, (groups.get(label) ?? new Map()).set(other, link));
  for (const link of model.into(id)) add(relationLabels[link.relation].into, link.from, link);
  for (const link of model.outOf(id)) add(relationLabels[link.relation].outOf, link.to, link);
  for (const link of model.links.values())
    if (link.access?.state === 'allowed' && link.access.shownBy === id && link.access.grants.length > 0)
      add('Allows', link[badgeEnd(link)], link);
  if (groups.size === 0) return null;
  return (
    <section aria-label="Relations">
      <h3>Relations</h3>
      <dl>
        {[...groups].map(([label, links]) => (
          <Relation key={label} label={label} links={links} model={model} />
        ))}
      </dl>
    </section>
  );
}

function Relation({ label, links, model }: { label: string; links: Map<string, ItemLink>; model: Model }) {
  const [limit, setLimit] = useState(INITIAL_RELATIONS);
  const others = worstFirst(model.pick(links.keys()));
  return (
    <>
      <dt>{label}</dt>
      <dd>
        {others.slice(0, limit).map((item) => {
          const access = links.get(item.id)?.access;
          return (
            <div key={item.id}>
              <ObjectLink item={item} />
              {access && <p class={`access ${access.state}`}>{describeAccess(access)}</p>}
            </div>
          );
        })}
        {others.length > limit && (
          <button type="button" class="button" onClick={() => setLimit(limit * 5)}>
            Show more of {others.length.toLocaleString()}
          </button>
        )}
      </dd>
    </>
  );
}

export function Conditions({ conditions }: { conditions: readonly DetailCondition[] }) {
  if (conditions.length === 0) return null;
  return (
    <section aria-label="Conditions">
      <h3>Conditions</h3>
      <ul class="entries">
        {conditions.map(({ type, status, reason, message, time }, index) => (
          <li key={type}>
            <p class="entry-head">
              <b>
                {type}: {status}
              </b>
              <span>{reason}</span>
              <TimeAgo time={time} />
            </p>
            {message !== conditions[index - 1]?.message && <p class="text">{shortRevision(message)}</p>}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Events({ detail: { events, eventsTrouble } }: { detail: Detail }) {
  if (!events && !eventsTrouble) return null;
  return (
    <section aria-label="Events">
      <h3>Events</h3>
      {eventsTrouble && <p class="kind">{toSentence(eventsTrouble)}</p>}
      {events?.length === 0 && <p class="kind">None lately. Kubernetes keeps events for about an hour.</p>}
      <ul class="entries">
        {events?.map(({ id, warning, reason, message, time, count }) => (
          <li key={id}>
            <p class="entry-head">
              <b class={warning ? 'state failed' : ''}>
                {warning && <Icon name="failed" />}
                {reason}
              </b>
              <span>{count > 1 && `${count} times`}</span>
              <TimeAgo time={time} />
            </p>
            <p class="text">{shortRevision(message)}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}
