/** A transparency log with Rekor's first API. Each entry is the only leaf of a tree of its own. */
import { sign, verify, X509Certificate } from 'node:crypto';
import { canonicalJson } from '../../src/base/digest.ts';
import { listAt, textAt, valueAt } from '../../src/base/json.ts';
import { hashOf, newKeyPair, spkiOf, trustedLog } from './authority.ts';

const decode = (text: string) => Buffer.from(text, 'base64');
const sha256Of = (content: Buffer | string) => ({
  algorithm: 'sha256',
  value: hashOf(content).toString('hex'),
});

export class TransparencyLog {
  readonly #keys = newKeyPair();
  readonly #entries: Array<{ spec: string; answer: object }> = [];

  trust(url: string) {
    return { tlogs: [trustedLog(url, this.#keys.publicKey)] };
  }

  /** Rekor's answer to a proposed entry. */
  add(proposed: unknown, now = Date.now()) {
    const kind = textAt(proposed, 'kind');
    const spec = kind === 'dsse' ? dsseEntry(proposed) : valueAt(proposed, 'spec');
    const body = Buffer.from(canonicalJson({ apiVersion: '0.0.1', kind, spec }));
    const id = hashOf(spkiOf(this.#keys.publicKey));
    const entry = {
      body: body.toString('base64'),
      integratedTime: Math.floor(now / 1000),
      logID: id.toString('hex'),
      logIndex: this.#entries.length,
    };
    const leaf = hashOf(Buffer.from([0]), body);
    const note = `127.0.0.1 - ${entry.logIndex + 1}\n1\n${leaf.toString('base64')}\n`;
    const checkpoint = `${note}\n— 127.0.0.1 ${Buffer.concat([id.subarray(0, 4), this.#sign(note)]).toString('base64')}\n`;
    const verification = {
      signedEntryTimestamp: this.#sign(canonicalJson(entry)).toString('base64'),
      inclusionProof: { logIndex: 0, treeSize: 1, hashes: [], rootHash: leaf.toString('hex'), checkpoint },
    };
    const added = { uuid: leaf.toString('hex'), entry: { ...entry, verification } };
    this.#entries.push({ spec: canonicalJson(spec), answer: { [added.uuid]: added.entry } });
    return added;
  }

  /** Rekor's answer to a search for exactly these entries. */
  retrieve(query: unknown): object[] {
    const wanted = listAt(query, 'entries').map((proposed) => canonicalJson(valueAt(proposed, 'spec')));
    return this.#entries.filter(({ spec }) => wanted.includes(spec)).map(({ answer }) => answer);
  }

  #sign(text: string): Buffer {
    return sign('sha256', Buffer.from(text), this.#keys.privateKey);
  }
}

/** As Rekor does, it checks the envelope's signature, and keeps only hashes. */
function dsseEntry(proposed: unknown) {
  const content = valueAt(proposed, 'spec', 'proposedContent');
  const envelope: unknown = JSON.parse(textAt(content, 'envelope'));
  const [type, payload] = [textAt(envelope, 'payloadType'), decode(textAt(envelope, 'payload'))];
  const signature = textAt(listAt(envelope, 'signatures')[0], 'sig');
  const verifier = String(listAt(content, 'verifiers')[0]);
  const signed = Buffer.from(`DSSEv1 ${type.length} ${type} ${payload.length} ${payload}`);
  if (!verify('sha256', signed, new X509Certificate(decode(verifier)).publicKey, decode(signature)))
    throw new Error("the envelope's signature is not the certificate's");
  return {
    envelopeHash: sha256Of(textAt(content, 'envelope')),
    payloadHash: sha256Of(payload),
    signatures: [{ signature, verifier }],
  };
}
