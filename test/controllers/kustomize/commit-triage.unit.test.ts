import { expect, test } from 'vitest';
import { CommitTriage } from '../../../src/controllers/kustomize/commit-triage.ts';
import { RecordingTree } from '../../../src/engine/render/kustomize/source-reads.ts';
import { Memory } from '../../../src/runtime/memory.ts';
import { treeOf } from '../../engine/render/kustomize/support.ts';

/** Each of `count` Kustomizations has read the file with its number. */
function fleetOf(count: number) {
  const triage = new CommitTriage();
  const numbers = Array.from({ length: count }, (_, number) => number);
  const treeWith = (changed: number[]) =>
    treeOf(Object.fromEntries(numbers.map((number) => [number, changed.includes(number) ? 'new' : 'old'])));
  const prioritized: number[] = [];
  const unaffected: number[] = [];
  const memories = numbers.map((number) => {
    const [memory, reads] = [new Memory(), new RecordingTree(treeWith([]))];
    reads.entry(`${number}`);
    const reader = { reads, onUnaffected: () => unaffected.push(number) };
    triage.register('fleet', reader, {
      memory: (slot) => memory.of(slot),
      prioritize: () => prioritized.push(number),
    });
    return memory;
  });
  const commit = (changed: number[], source = 'fleet') => {
    const tree = treeWith(changed);
    for (const _ of numbers) triage.examine(source, tree, 'next');
    return prioritized.splice(0);
  };
  return { commit, memories, unaffected };
}

test('a commit prioritizes the few Kustomizations that it changed, once', () => {
  const { commit, memories } = fleetOf(30);
  expect(commit([7, 29])).toEqual([7, 29]);
  expect(commit([7], 'another')).toEqual([]);
  memories[7].dispose();
  expect(commit([7, 8])).toEqual([8]);
});

test('nothing is prioritized if a commit changes many Kustomizations, or if there are only a few', () => {
  expect(fleetOf(30).commit([1, 2, 3, 4, 5, 6, 7, 8, 9])).toEqual([]);
  expect(fleetOf(24).commit([1])).toEqual([]);
});

test('Kustomizations whose files a commit did not change are notified of that', () => {
  const { commit, unaffected } = fleetOf(3);
  commit([1]);
  expect(unaffected).toEqual([0, 2]);
});
