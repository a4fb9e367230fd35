import { codeOf, Failure } from '../../base/failure.ts';
import { parseJson } from '../../base/json.ts';
import { requireFewValues } from '../../base/json-size.ts';
import { KubeError } from './errors.ts';
import { type KubeResponse, STREAM_IDLE_MS, tooSlow } from './transport.ts';

/** A kubeconfig Secret can name any server, so even an API server's answers are bounded. */
const LARGEST_ANSWER_BYTES = 256 * 1024 * 1024;
const LONGEST_LINE = 32 * 1024 * 1024;
const MOST_VALUES = 10_000_000;
const SIZE_FIX = 'Check that the kubeconfig names a Kubernetes API server';

/** The JSON of a successful answer; any other is thrown as a KubeError. */
export async function readJson(response: KubeResponse): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  const stalled = (cause: unknown) => tooSlow("the API server's answer stopped halfway for", cause);
  for await (const chunk of chunksOf(response, stalled)) {
    size += chunk.length;
    if (size > LARGEST_ANSWER_BYTES) throw tooLarge('answer', LARGEST_ANSWER_BYTES);
    chunks.push(chunk);
  }
  const json = Buffer.concat(chunks);
  requireFewValues(json, "the API server's answer", SIZE_FIX, MOST_VALUES);
  const body = parseOrUndefined(json.toString());
  if (response.statusCode >= 300) throw new KubeError(response.statusCode, body);
  if (body === undefined) throw new KubeError(502, { message: "the API server's answer is not JSON" });
  return body;
}

/** The JSON values of a watch, one a line. A last line that was cut short is dropped. */
export async function* readJsonLines(response: KubeResponse): AsyncGenerator<unknown> {
  if (response.statusCode >= 300) await readJson(response);
  const decoder = new TextDecoder();
  let partial = '';
  // No Failure, since it is no outage: a kind that the server doesn't cache, such as Event, gets no bookmarks.
  const stalled = (cause: unknown) =>
    new Error(`the API server sent nothing on a watch for ${STREAM_IDLE_MS / 1000}s`, { cause });
  for await (const chunk of chunksOf(response, stalled)) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    if (partial.length > LONGEST_LINE) throw tooLarge('event', LONGEST_LINE);
    for (const line of lines) if (line) yield parseJson(line);
  }
}

async function* chunksOf({ body }: KubeResponse, stalled: (cause: unknown) => Error): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch (error) {
    throw codeOf(error) === 'UND_ERR_BODY_TIMEOUT' ? stalled(error) : error;
  }
}

function parseOrUndefined(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function tooLarge(what: string, bytes: number): Failure {
  return new Failure('LimitExceeded', `the API server's ${what} is larger than ${bytes / 2 ** 20} MiB`, {
    fix: SIZE_FIX,
  });
}
