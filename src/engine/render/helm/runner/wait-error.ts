const NOT_READY =
  /resource (\S+) not ready\. status: (\w+), message: (.*?)(?=\nresource \S+ not ready|\ncontext deadline exceeded$|$)/gs;

/** Helm's error for a failed wait in Flux's words, which people filter on. Other errors stay as they are. */
export function asFluxWaitError(message: string): string {
  const objects = [...message.matchAll(NOT_READY)];
  if (!objects[0]) return message;
  const hasFailed = objects.some(([, , status]) => status === 'Failed');
  const what = hasFailed ? 'failed early due to stalled resources' : 'timeout waiting for';
  const lines = objects.map(
    ([, name, status, detail]) => `${name} status: '${status}'${detail ? ` (${detail})` : ''}`,
  );
  return `${message.slice(0, objects[0].index)}${what}: [${lines.join(', ')}]`;
}
