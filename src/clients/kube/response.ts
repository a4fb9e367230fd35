import { errorCode, Failure, unlessThrows } from '../../base/failure.ts';
import { parseJson } from '../../base/json.ts';
import { checkJsonValueLimit } from '../../base/json-size.ts';
import { KubeError } from './errors.ts';
import { apiServerTimeout, type KubeResponse, STREAM_IDLE_MS } from './transport.ts';

/** A kubeconfig Secret can name any server, so even an API server's answers are bounded. */
const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;
const MAX_LINE_LENGTH = 32 * 1024 * 1024;
const MAX_JSON_VALUES = 10_000_000;
const SIZE_FIX = 'Check that the kubeconfig names a Kubernetes API server';

/** The JSON of a successful answer; any other is thrown as a KubeError. */
export async function readJson(response: KubeResponse): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  const stalled = (cause: unknown) => apiServerTimeout("the API server's answer stopped halfway for", cause);
  for await (const chunk of chunksOf(response, stalled)) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) throw tooLarge('answer', MAX_RESPONSE_BYTES);
    chunks.push(chunk);
  }
  const json = Buffer.concat(chunks);
  checkJsonValueLimit(json, "the API server's answer", SIZE_FIX, MAX_JSON_VALUES);
  const body = unlessThrows(() => parseJson(json.toString()));
  if (response.statusCode >= 300) throw new KubeError(response.statusCode, body);
  if (body === undefined) throw new KubeError(502, { message: "the API server's answer is not JSON" });
  return body;
}

/** The JSON values of a watch, one per line. A truncated last line is dropped. */
export async function* readJsonLines(response: KubeResponse): AsyncGenerator<unknown> {
  if (response.statusCode >= 300) await readJson(response);
  const decoder = new TextDecoder();
  let partial = '';
  // Not a Failure, since this is not an outage: kinds with no watch cache, such as Event, get no bookmarks.
  const stalled = (cause: unknown) =>
    new Error(`the API server sent nothing on a watch for ${STREAM_IDLE_MS / 1000}s`, { cause });
  for await (const chunk of chunksOf(response, stalled)) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    if (partial.length > MAX_LINE_LENGTH) throw tooLarge('event', MAX_LINE_LENGTH);
    for (const line of lines) if (line) yield parseJson(line);
  }
}

async function* chunksOf({ body }: KubeResponse, stalled: (cause: unknown) => Error): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch (error) {
    throw errorCode(error) === 'UND_ERR_BODY_TIMEOUT' ? stalled(error) : error;
  }
}

function tooLarge(what: string, bytes: number): Failure {
  return new Failure('LimitExceeded', `the API server's ${what} is larger than ${bytes / 2 ** 20} MiB`, {
    fix: SIZE_FIX,
  });
}
