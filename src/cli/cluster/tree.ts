import { formatRef, refTo } from '../../base/objects.ts';
import { loadInventoryTree, type TreeNode } from '../../inspect/cluster/tree.ts';
import type { SessionFlags } from '../flags.ts';
import { paint, printJson, printLines } from '../terminal.ts';
import { oneLine, shortRevision, stateIcon, stateIcons, yamlLines } from './format.ts';
import { describeImage } from './image-format.ts';
import { allTypes, parseOneObject } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { requireObject, withSession } from './session.ts';

export interface TreeFlags extends SessionFlags {
  compact?: boolean;
  output?: 'json' | 'yaml';
}

const rootKinds = ['Kustomization', 'HelmRelease', 'ArtifactGenerator', 'Application', 'ImageUpdater'];
const roots = allTypes.filter(({ kind }) => rootKinds.includes(kind));

export async function runTree(words: string[], flags: TreeFlags): Promise<void> {
  const { kind, name } = parseOneObject(words, 'show the tree of', roots);
  const tree = await withSession(flags, async ({ kube, namespace }) => {
    const root = await requireObject(kube, refTo(kind, { namespace, name }));
    return withProgress('reading the tree', () => loadInventoryTree(root, kube, flags));
  });
  if (flags.json || flags.output === 'json') printJson(tree);
  else if (flags.output === 'yaml') printLines(yamlLines(JSON.parse(JSON.stringify(tree))));
  else printLines(linesOf(tree));
}

function linesOf(node: TreeNode): string[] {
  const images = node.summary?.updates?.images ?? [];
  const blocks = [...images.map((image) => [describeImage(image)]), ...node.children.map(linesOf)];
  const branches = blocks.flatMap((block, index) => {
    const [first, later] = index === blocks.length - 1 ? ['└── ', '    '] : ['├── ', '│   '];
    return block.map((line, at) => paint('dim', at === 0 ? first : later) + line);
  });
  return [describeNode(node), ...branches];
}

function describeNode({ summary, note, ...ref }: TreeNode): string {
  const parts = [oneLine(formatRef(ref))];
  if (summary) {
    const { state, revision, message, reason } = summary;
    const problem = state === 'suspended' ? state : shortRevision(message) || reason;
    parts.push(stateIcon(state));
    if (state !== 'ready') parts.push(paint(stateIcons[state].style, oneLine(problem)));
    else if (revision) parts.push(paint('dim', oneLine(shortRevision(revision))));
  }
  return [...parts, ...(note ? [paint('dim', `(${note})`)] : [])].join(' ');
}
