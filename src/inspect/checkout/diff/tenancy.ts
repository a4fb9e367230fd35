/** Holds a build on the user's machine to the Grants that the controller would hold it to. */

import { Grant } from '../../../api/grant.ts';
import { kindOf } from '../../../api/kinds.ts';
import { type FileTree, restrictTree } from '../../../base/file-tree.ts';
import { formatRef, type KubeObject } from '../../../base/objects.ts';
import { inScope, type PathScope } from '../../../base/paths.ts';
import { TenantView } from '../../../engine/tenancy/tenant-view.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import type { AccessRequest, ObjectId } from '../../../runtime/access/decide.ts';
import { type ObjectLookup, unlessUnreadable } from '../../local-reader.ts';
import type { TenantViews } from '../../tenant-views.ts';

export class LocalTenancy {
  readonly #views: TenantViews | undefined;
  readonly #notes: Set<string>;
  readonly #declared: { objects(): readonly KubeObject[]; lookup: ObjectLookup } | undefined;

  /** Without `views` there is no cluster, and everything is allowed. */
  constructor(
    views: TenantViews | undefined,
    notes: Set<string>,
    declared?: { objects(): readonly KubeObject[]; lookup: ObjectLookup },
  ) {
    this.#views = views;
    this.#notes = notes;
    this.#declared = declared;
  }

  /** One commit can change a Grant and its user, so Grants among these objects replace the cluster's. */
  withDeclared(objects: () => readonly KubeObject[], lookup: ObjectLookup): LocalTenancy {
    return new LocalTenancy(this.#views, this.#notes, { objects, lookup });
  }

  async allowsRemoteBases(namespace: string): Promise<boolean> {
    const view = await this.#views?.of(namespace);
    return !(view instanceof TenantView) || view.settings.remoteBases;
  }

  /** Throws the controller's AccessDenied unless `from` may read `path` of `to`, which by default is all of it. */
  async require(from: ObjectId, to: ObjectId, path = ''): Promise<void> {
    const limit = await this.#limitOf({ from, to, use: 'read' });
    if (limit && !inScope(path, limit.paths)) throw limit.refuse(path);
  }

  /** A view of the files of `to` that throws for any path that `from` may not read. */
  async restrict(tree: FileTree, from: ObjectId, to: ObjectId): Promise<FileTree> {
    const limit = await this.#limitOf({ from, to, use: 'read' });
    return limit ? restrictTree(tree, limit.paths, limit.refuse) : tree;
  }

  /** Undefined if nothing is known to limit the reference. */
  async #limitOf(request: AccessRequest) {
    const { from, to } = request;
    if (!this.#views || from.namespace === to.namespace) return undefined;
    const view = await this.#views.of(from.namespace);
    const unchecked = `so whether ${from.namespace} may use ${formatRef(to)} is not checked`;
    if (!view) {
      if (!(await this.#views.mayRead(to)))
        this.#notes.add(`${from.namespace} has no current TenantReport, ${unchecked}`);
      return undefined;
    }
    if (!(view instanceof TenantView)) {
      this.#notes.add(`${view.message}, ${unchecked}. "fairlead install" adds that right to the role view`);
      return undefined;
    }
    const grants = this.#declared?.objects().filter((object) => kindOf(object) === Grant) ?? [];
    const namespace = { apiVersion: 'v1', kind: 'Namespace', name: from.namespace };
    const home =
      grants.length > 0 ? await this.#declared?.lookup(namespace).catch(unlessUnreadable) : undefined;
    const labels = { ...home?.metadata.labels, 'kubernetes.io/metadata.name': from.namespace };
    const decision = view.decide(request, grants, labels);
    const paths: PathScope = decision.allowed ? decision.paths : [];
    if (paths === 'all') return undefined;
    if (view.grantsOmittedFrom.includes(to.namespace)) {
      this.#notes.add(
        `the TenantReport of ${from.namespace} can't hold all Grants of ${to.namespace}, ${unchecked}`,
      );
      return undefined;
    }
    const refuse = (path: string) => accessDenied({ ...request, paths: [path] }, view.settings, paths);
    return { paths, refuse };
  }
}
