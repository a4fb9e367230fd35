import type { FieldPath } from '../../../../base/field-path.ts';
import { isRecord, listAt, valueAt } from '../../../../base/json.ts';
import { groupOf, type ObjectType, versionOf } from '../../../../base/objects.ts';
import type { KubeClient } from '../../../../clients/kube/client.ts';
import { apiPath } from '../../../../clients/kube/discovery.ts';
import { KubeError } from '../../../../clients/kube/errors.ts';
import { readJson } from '../../../../clients/kube/response.ts';

/** Uses the cluster's OpenAPI to tell a typo from a newer Kubernetes field. Reads each API version once. */
export class ServedFields {
  readonly #kube: KubeClient;
  readonly #schemas = new Map<string, unknown>();

  constructor(kube: KubeClient) {
    this.#kube = kube;
  }

  /** Without a schema, every field counts as served, and the apply fails on an unknown field. */
  async of(type: ObjectType): Promise<(path: FieldPath) => boolean> {
    const { apiVersion } = type;
    if (!this.#schemas.has(apiVersion)) this.#schemas.set(apiVersion, await this.#read(apiVersion));
    const schemas = this.#schemas.get(apiVersion);
    const root = Object.values(isRecord(schemas) ? schemas : {}).find((schema) => describes(schema, type));
    const childOf = (schema: unknown, key: string | number) => {
      const own = resolved(schema, schemas);
      if (typeof key === 'number') return valueAt(own, 'items');
      return valueAt(own, 'properties', key) ?? valueAt(own, 'additionalProperties');
    };
    return (path) => root === undefined || path.reduce<unknown>(childOf, root) !== undefined;
  }

  async #read(apiVersion: string): Promise<unknown> {
    const path = `/openapi/v3${apiPath(apiVersion)}`;
    try {
      const response = await this.#kube.send({ method: 'GET', path, repeatable: true });
      return valueAt(await readJson(response), 'components', 'schemas');
    } catch (error) {
      if (error instanceof KubeError) return undefined;
      throw error;
    }
  }
}

function describes(schema: unknown, { apiVersion, kind }: ObjectType): boolean {
  const wanted = Object.entries({ group: groupOf(apiVersion), version: versionOf(apiVersion), kind });
  return listAt(schema, 'x-kubernetes-group-version-kind').some((entry) =>
    wanted.every(([key, value]) => valueAt(entry, key) === value),
  );
}

/** Kubernetes wraps a reference in `allOf` when the field has a description. */
function resolved(schema: unknown, schemas: unknown): unknown {
  const reference = valueAt(listAt(schema, 'allOf')[0] ?? schema, '$ref');
  return typeof reference === 'string' ? valueAt(schemas, reference.replace(/.*\//, '')) : schema;
}
