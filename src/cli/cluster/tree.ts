import { formatRef, refTo } from '../../base/objects.ts';
import { loadInventoryTree, type TreeNode } from '../../inspect/cluster/tree.ts';
import type { SessionFlags } from '../flags.ts';
import { paint, printJson, printLines } from '../terminal.ts';
import { oneLine, shortRevision, stateIcon, stateIcons, yamlLines } from './format.ts';
import { parseOneObject } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { requireObject, withSession } from './session.ts';

export interface TreeFlags extends SessionFlags {
  compact?: boolean;
  output?: 'json' | 'yaml';
}

const roots = ['Kustomization', 'HelmRelease', 'ArtifactGenerator'];

export async function runTree(words: string[], flags: TreeFlags): Promise<void> {
  const { kind, name } = parseOneObject(words, 'show the tree of', (it) => roots.includes(it.kind));
  const tree = await withSession(flags, async ({ kube, namespace }) => {
    const root = await requireObject(kube, refTo(kind, { namespace, name }));
    return withProgress('reading the tree', () => loadInventoryTree(root, kube, flags));
  });
  if (flags.json || flags.output === 'json') printJson(tree);
  else if (flags.output === 'yaml') printLines(yamlLines(JSON.parse(JSON.stringify(tree))));
  else printLines(linesOf(tree));
}

function linesOf(node: TreeNode): string[] {
  const branches = node.children.flatMap((child, index) => {
    const [first, later] = index === node.children.length - 1 ? ['└── ', '    '] : ['├── ', '│   '];
    return linesOf(child).map((line, at) => paint('dim', at === 0 ? first : later) + line);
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
