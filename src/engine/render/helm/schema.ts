/**
 * Left to itself, Helm would load what a chart's values.schema.json refers to from this machine's disk, or from the
 * network with no limits. So those references are pointed at a relay, which fetches what Helm then asks for.
 */

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { AddressGuard } from '../../../base/address-guard.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { withAbort } from '../../../base/concurrency.ts';
import { asFailure, Failure, unlessThrows } from '../../../base/failure.ts';
import { parseJson, stringifyJson } from '../../../base/json.ts';
import { checkJsonValueLimit } from '../../../base/json-size.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { truncateMiddle } from '../../../base/text.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import { type Chart, withChartFile } from './charts/chart.ts';
import { OWN_URL, refersOutside, withDocumentsRenamed } from './schema-references.ts';

const SCHEMA_FILE = 'values.schema.json';
const MAX_DOCUMENTS = 100;
const MAX_TOTAL_MIB = 16;
/** Helm gives up after 15 s. */
const TIMEOUT_MS = 14_000;
const SKIP = 'set disableSchemaValidation under spec.install and spec.upgrade';

interface SchemaAccess {
  mirrors: Mirrors;
  guard: AddressGuard;
  signal: AbortSignal;
}

/** Runs `task` with the chart that Helm may validate values against. The relay closes when the task ends. */
export async function withValuesSchemas<T>(
  chart: Chart,
  access: SchemaAccess,
  task: (chart: Chart) => Promise<T>,
): Promise<T> {
  if (!needsRelay(chart)) return task(chart);
  return withAbort(access.signal, async (signal) => {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const relay = new SchemaRelay(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, {
      ...access,
      signal,
    });
    server.on('request', async ({ url = '' }, response) => {
      const document = await relay.documentAt(url);
      response.writeHead(document === undefined ? 404 : 200).end(document);
    });
    try {
      return await task(relay.chartFor(chart));
    } catch (error) {
      throw relay.explained(error);
    } finally {
      server.close().closeAllConnections();
    }
  });
}

export function needsRelay(chart: Chart): boolean {
  return refersOutside(schemaOf(chart)) || chart.subcharts.some(needsRelay);
}

function schemaOf({ files, metadata }: Chart): unknown {
  const file = files.get(SCHEMA_FILE);
  if (!file) return undefined;
  const name = `${SCHEMA_FILE} of the chart ${metadata.name}`;
  checkJsonValueLimit(file.content, name, 'Refer to shared parts with $ref');
  const schema = unlessThrows(() => parseJson(file.content.toString().replace(/^\uFEFF/, '')));
  if (schema !== undefined) return schema;
  throw new Failure('InvalidChart', `${name} is not JSON`, { fix: `Correct it, or ${SKIP}` });
}

class SchemaRelay {
  readonly #origin: string;
  /** Other processes can't guess it. */
  readonly #folder = `/${randomUUID()}/`;
  readonly #access: SchemaAccess;
  /** By the real URL, and the reverse. */
  readonly #paths = new Map<string, string>();
  readonly #urls = new Map<string, string>();
  readonly #documents = new Map<string, Promise<string>>();
  #bytes = 0;
  #failure: Failure | undefined;

  constructor(origin: string, access: SchemaAccess) {
    this.#origin = origin;
    this.#access = access;
  }

  chartFor(chart: Chart): Chart {
    const schema = schemaOf(chart);
    const own = refersOutside(schema)
      ? withChartFile(chart, SCHEMA_FILE, this.#relayed(schema, OWN_URL))
      : chart;
    return { ...own, subcharts: chart.subcharts.map((subchart) => this.chartFor(subchart)) };
  }

  /** Undefined if no schema has named it, or if it can't be had. */
  async documentAt(path: string): Promise<string | undefined> {
    const url = this.#urls.get(path);
    if (url === undefined) return undefined;
    try {
      return await getOrInsert(this.#documents, url, () => this.#fetch(url));
    } catch (error) {
      const message = `the chart's ${SCHEMA_FILE} needs ${shown(url)}: ${asFailure(error, 'InvalidChart').message}`;
      this.#failure ??= new Failure('InvalidChart', message, {
        fix: `Put the whole schema in that file, or ${SKIP}`,
      });
      return undefined;
    }
  }

  /** Helm knows only that the relay refused, and only the relay's addresses. */
  explained(error: unknown): unknown {
    const address = new RegExp(String.raw`${this.#origin}(${this.#folder}\d+)`, 'g');
    if (error instanceof Error && error.message.includes(this.#folder))
      error.message = error.message.replace(address, (found, path: string) =>
        shown(this.#urls.get(path) ?? found),
      );
    return this.#failure ?? error;
  }

  async #fetch(url: string): Promise<string> {
    if (!/^https?:/.test(url)) throw new Error('only HTTP and HTTPS URLs are loaded');
    if (this.#documents.size >= MAX_DOCUMENTS)
      throw new Error(`it refers to more than ${MAX_DOCUMENTS} documents`);
    const { mirrors, guard, signal } = this.#access;
    const response = await httpRequestOk({ ...mirrors.route(url, guard), timeoutMs: TIMEOUT_MS, signal });
    this.#charge(response.body.length);
    return this.#relayed(parseJsonBody(response), url);
  }

  #charge(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= MAX_TOTAL_MIB * 2 ** 20) return;
    const message = `the schema's documents and their URLs hold more than ${MAX_TOTAL_MIB} MiB`;
    throw new Failure('LimitExceeded', message, { fix: `Make it smaller, or ${SKIP}` });
  }

  #relayed(schema: unknown, url: string): string {
    const rename = (real: string) => {
      this.#charge(real.length);
      const path = getOrInsert(this.#paths, real, () => this.#folder + this.#paths.size);
      this.#urls.set(path, real);
      return this.#origin + path;
    };
    return stringifyJson(withDocumentsRenamed(schema, url, rename));
  }
}

/** Without a password or a query. */
function shown(url: string): string {
  return truncateMiddle(url.replace(/(?<=:\/\/)[^/]*@|\?.*/gs, ''), 200);
}
