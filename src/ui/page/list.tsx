import type { Item } from '../protocol.ts';
import { StateLabel, shortRevision, stateLabelOf, TimeAgo } from './components.tsx';
import { hrefTo, type PageRoute } from './route.ts';
import { useCursor, useViewport } from './scrolling.ts';

const ROW = 52;

const steps: Record<string, number | undefined> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

export function List({ items, route }: { items: readonly Item[]; route: PageRoute }) {
  const { ref, shows } = useViewport();
  const indexOf = (id: string) => items.findIndex((item) => item.id === id);
  const { cursor, propsOf } = useCursor({
    has: (id) => indexOf(id) >= 0,
    first: items[0]?.id,
    selected: route.object,
    after(id, key) {
      const step = steps[key];
      return step ? items[Math.min(Math.max(indexOf(id) + step, 0), items.length - 1)]?.id : undefined;
    },
    layoutKey: '',
  });
  const rows = [...items.entries()].filter(([index, { id }]) => id === cursor || shows(index * ROW, ROW));

  return (
    <section
      class="scroller list"
      ref={ref}
      tabIndex={-1}
      aria-label="Objects, failures first. Move with the arrow keys"
    >
      <div class="row headings" aria-hidden="true">
        <span>State</span>
        <span>Object</span>
        <span>Namespace</span>
        <span class="message">Message</span>
        <span class="revision">Revision</span>
        <span class="since">Since</span>
      </div>
      <ul style={{ height: `${items.length * ROW}px` }}>
        {rows.map(([index, item]) => (
          <li
            key={item.id}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ top: `${index * ROW}px`, height: `${ROW}px` }}
          >
            <a class="row" href={hrefTo({ object: item.id })} {...propsOf(item.id)}>
              <StateLabel state={item.state} label={stateLabelOf(item)} />
              <span class="object">
                <strong>{item.name}</strong>
                <span class="kind">{item.kind}</span>
              </span>
              <span>{item.namespace}</span>
              <span class="message">
                {item.state === 'failed' && <b>{item.reason} </b>}
                {shortRevision(item.message) || item.images.join(', ')}
              </span>
              <code class="revision">{shortRevision(item.revision)}</code>
              <span class="since">
                <TimeAgo time={item.since} />
              </span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
