import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CARD_HEIGHT, cardAfter, layOut } from '../../src/ui/page/layout.ts';
import { Model } from '../../src/ui/page/model.ts';
import { pathThrough } from '../../src/ui/page/selection.ts';
import { stages } from '../../src/ui/page/stages.ts';
import { wiresOf } from '../../src/ui/page/wires.ts';
import type { Item, ItemLink } from '../../src/ui/protocol.ts';

type Edge = readonly [from: string, relation: ItemLink['relation'], to: string];

function modelOf(edges: readonly Edge[]): Model {
  const items = edges
    .flatMap(([from, , to]) => [from, to])
    .map((id): Item => {
      const [kind = '', namespace = '', name = ''] = id.split('/');
      const images = kind === 'ImagePolicy' || kind === 'Deployment' ? [name] : [];
      return { id, kind, namespace, name, images, state: 'ready', reason: '', message: '', revision: '' };
    });
  const links = edges.map(([from, relation, to]) => ({ id: `${from} ${to}`, from, to, relation }));
  return new Model(
    new Map(items.map((item) => [item.id, item])),
    new Map(links.map((link) => [link.id, link])),
  );
}

test('the path of an application leaves out the others that share its automation and repository', () => {
  const [bot, fleet] = ['ImageUpdateAutomation/ops/fleet', 'GitRepository/ops/fleet'];
  const parts = (app: string) =>
    [`ImagePolicy/shop/${app}`, `Kustomization/shop/${app}`, `Deployment/shop/${app}`] as const;
  const model = modelOf([
    [bot, 'commit', fleet],
    ...['cart', 'web'].map(parts).flatMap(([policy, sync, workload]): Edge[] => [
      [policy, 'choice', bot],
      [fleet, 'source', sync],
      [sync, 'applies', workload],
      [sync, 'applies', policy],
    ]),
  ]);
  for (const id of parts('cart'))
    expect(pathThrough(model, id), id).toEqual(new Set([bot, fleet, ...parts('cart')]));
  expect(pathThrough(model, fleet)).toEqual(new Set(model.items.keys()));
});

test('in any graph, cycles included, cards keep to their lane, never overlap, and can all be reached by keys', () => {
  const id = fc
    .tuple(
      fc.constantFrom('Alert', ...stages.flatMap(({ kinds }) => kinds)),
      fc.constantFrom('', 'a', 'b'),
      fc.constantFrom('x', 'y'),
    )
    .map((parts) => parts.join('/'));
  const relation = fc.constantFrom<ItemLink['relation']>('source', 'applies', 'dependency', 'choice');
  const holds = (edges: Edge[]) => {
    const model = modelOf(edges);
    const layout = layOut(model, [...model.items.values()], 1200);
    const cards = [...layout.cards.values()];
    expect(new Set(cards.map(({ column, y }) => `${column.x} ${y}`)).size).toBe(model.items.size);
    for (const { item, y } of cards) {
      const lane = layout.lanes.find((lane) => lane.y <= y && y + CARD_HEIGHT <= lane.y + lane.height);
      expect(lane?.namespace).toBe(item.namespace);
    }
    expect(wiresOf(layout).filter(({ path }) => path.includes('NaN'))).toEqual([]);

    const reached = new Set([cards[0]?.item.id]);
    for (const from of reached)
      for (const key of ['Up', 'Down', 'Left', 'Right'])
        reached.add(cardAfter(layout, `${from}`, `Arrow${key}`));
    expect(reached).toEqual(new Set(model.items.keys()));
  };
  fc.assert(fc.property(fc.array(fc.tuple(id, relation, id), { minLength: 1, maxLength: 30 }), holds), {
    seed: 1,
  });
});
