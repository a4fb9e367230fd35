import { useMemo } from 'preact/hooks';
import type { Item } from '../protocol.ts';
import { describeAccess, Icon, shortRevision, stateLabelOf } from './components.tsx';
import { CARD_HEIGHT, cardAfter, layOut } from './layout.ts';
import type { Model } from './model.ts';
import { hrefTo, type PageRoute } from './route.ts';
import { useCursor, useViewport } from './scrolling.ts';
import { pathThrough } from './selection.ts';
import { type Wire, wiresOf } from './wires.ts';

const px = (length: number) => `${length}px`;

export function Graph({ model, items, route }: { model: Model; items: readonly Item[]; route: PageRoute }) {
  const { ref, width, shows } = useViewport();
  const layout = useMemo(() => layOut(model, items, width), [model, items, width]);
  const wires = useMemo(() => wiresOf(layout), [layout]);
  const path = useMemo(() => pathThrough(model, route.object), [model, route.object]);
  const { cursor, propsOf } = useCursor({
    has: (id) => layout.cards.has(id),
    first: layout.cards.keys().next().value,
    selected: route.object,
    after: (id, key) => cardAfter(layout, id, key),
    layoutKey: `${width} ${route.path}`,
  });
  const cards = [...layout.cards.values()].filter(
    ({ item, y }) => item.id === cursor || shows(y, CARD_HEIGHT),
  );
  const isOnPath = ({ link }: Wire) => path.has(link.from) && path.has(link.to);
  const drawn = visibleWires(wires, shows, isOnPath);

  return (
    <section class="scroller graph" ref={ref} tabIndex={-1} aria-label="Graph. Move with the arrow keys">
      <div class="stages" style={{ width: px(layout.width) }} aria-hidden="true">
        {layout.columns.map(({ title, x }) => (
          <span key={title} style={{ left: px(x) }}>
            {title}
          </span>
        ))}
      </div>
      <div class="canvas" style={{ width: px(layout.width), height: px(layout.height) }}>
        {layout.lanes
          .filter(({ y, height }) => shows(y, height))
          .map(({ namespace, y, height }) => (
            <div key={namespace} class="lane" style={{ top: px(y), height: px(height) }}>
              <h2>{namespace || 'In no namespace'}</h2>
            </div>
          ))}
        <svg class="wires" aria-hidden="true">
          {drawn.map((wire) => (
            <g
              key={wire.link.id}
              class={`${wire.link.relation} ${wire.link.access?.state ?? ''} ${isOnPath(wire) ? 'on-path' : ''}`}
            >
              <path d={wire.path} />
              <path d={wire.arrow} class="arrow" />
            </g>
          ))}
        </svg>
        {cards.map(({ item, column, y }) => (
          <a
            key={item.id}
            class={`card ${item.state} ${path.has(item.id) ? 'on-path' : ''}`}
            href={hrefTo({ object: item.id })}
            aria-label={ariaLabelOf(item)}
            title={[item.id, item.message].join('\n').trim()}
            style={{ left: px(column.x), top: px(y), width: px(layout.cardWidth), height: px(CARD_HEIGHT) }}
            {...propsOf(item.id)}
          >
            <span class="kind">{item.kind}</span>
            <strong>{item.name}</strong>
            <span class="note">{noteOf(item)}</span>
            <Icon name={item.state} />
          </a>
        ))}
        {drawn.map((wire) => wire.badge && shows(wire.badge[1]) && <Badge key={wire.link.id} wire={wire} />)}
      </div>
    </section>
  );
}

/** Selected and refused wires come last, to be drawn on top. A trunk's off-screen branches are merged. */
function visibleWires(
  wires: readonly Wire[],
  shows: (y: number, height?: number) => boolean,
  isOnPath: (wire: Wire) => boolean,
): Wire[] {
  const rank = (wire: Wire) => Number(isOnPath(wire)) * 2 + Number(wire.link.access?.state === 'refused');
  const distinct = new Map<string, Wire>();
  for (const wire of wires) {
    const { top, bottom, trunkX } = wire;
    if (!shows(top, bottom - top)) continue;
    const mergeKey = `${trunkX} ${shows(top) && top} ${shows(bottom) && bottom} ${rank(wire)}`;
    const isDistinct = (shows(top) && shows(bottom)) || (wire.badge && shows(wire.badge[1]));
    distinct.set(isDistinct ? wire.link.id : mergeKey, wire);
  }
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}

/** Not a tab stop: the detail panel of either end has the same information. */
function Badge({ wire: { link, badge: [x, y] = [0, 0] } }: { wire: Wire }) {
  const { access } = link;
  if (!access) return null;
  const isAllowed = access.state === 'allowed';
  return (
    <a
      class={`badge ${access.state}`}
      href={hrefTo({ object: access.shownBy })}
      title={describeAccess(access)}
      aria-label={describeAccess(access)}
      tabIndex={-1}
      style={{ left: px(x), top: px(y) }}
    >
      <Icon name={isAllowed ? 'grant' : 'refused'} />
      <span>{isAllowed ? (access.grants[0] ?? access.by) : 'Refused'}</span>
    </a>
  );
}

function noteOf({ name, state, reason, revision, images }: Item): string {
  const [image = ''] = images;
  if (state === 'ready')
    return shortRevision(revision) || (image.endsWith(`/${name}`) ? image.slice(0, -name.length - 1) : image);
  return state === 'failed' && reason ? reason : stateLabelOf({ state, reason });
}

function ariaLabelOf(item: Item): string {
  const { kind, name, namespace } = item;
  const facts = new Set([
    `${kind} ${name}${namespace && ` in ${namespace}`}`,
    stateLabelOf(item),
    noteOf(item),
  ]);
  return [...facts].filter(Boolean).join(', ');
}
