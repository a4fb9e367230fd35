/** The fields of OTLP's messages that a span needs, by number. A list is in brackets, and `hex` and `int` are scalars. */
type Message = Record<number, [name: string, type: 'text' | 'hex' | 'int' | Message | [Message]]>;

const attribute: Message = { 1: ['key', 'text'], 2: ['value', { 1: ['stringValue', 'text'] }] };
const span: Message = {
  1: ['traceId', 'hex'],
  5: ['name', 'text'],
  6: ['kind', 'int'],
  9: ['attributes', [attribute]],
  15: ['status', { 2: ['message', 'text'], 3: ['code', 'int'] }],
};
const scopeSpans: Message = { 1: ['scope', { 1: ['name', 'text'] }], 2: ['spans', [span]] };
const resourceSpans: Message = {
  1: ['resource', { 1: ['attributes', [attribute]] }],
  2: ['scopeSpans', [scopeSpans]],
};

/** Reads traces in the protobuf encoding, and gives them in the JSON encoding. */
export function decodeTraces(bytes: Buffer): object {
  return decode(bytes, { 1: ['resourceSpans', [resourceSpans]] });
}

function decode(bytes: Buffer, message: Message): object {
  const fields: Record<string, unknown> = {};
  let at = 0;
  const varint = (): number => {
    const byte = bytes[at++] ?? 0;
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  while (at < bytes.length) {
    const tag = varint();
    const wireType = tag & 7;
    const number = wireType === 0 || wireType === 2 ? varint() : 0;
    const length = { 1: 8, 2: number, 5: 4 }[wireType] ?? 0;
    const content = bytes.subarray(at, at + length);
    at += length;
    const [name, type] = message[tag >> 3] ?? [];
    if (!name || !type) continue;
    if (typeof type === 'string')
      fields[name] = type === 'int' ? number : content.toString(type === 'hex' ? 'hex' : 'utf8');
    else if (Array.isArray(type)) fields[name] = [fields[name] ?? [], decode(content, type[0])].flat();
    else fields[name] = decode(content, type);
  }
  return fields;
}
