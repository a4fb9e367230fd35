import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { DetailFault, DetailFollowed, DetailImage } from '../protocol.ts';
import { StateLabel, shortRevision, TimeAgo, toSentence } from './components.tsx';
import type { Model } from './model.ts';
import { FaultText, ObjectLink } from './panel-sections.tsx';
import { worstFirst } from './selection.ts';

const INITIAL_APPLICATIONS = 5;

const phaseLabels: Record<DetailImage['phase'], string> = {
  Pending: 'Pending',
  Current: 'Current',
  Skipped: 'Not in use',
  WouldUpdate: 'Would update',
  Proposed: 'Proposed',
  Deploying: 'Deploying',
  Failed: 'Failed',
};

interface FollowedImagesProps {
  /** Of the open object. */
  id: string;
  followed: readonly DetailFollowed[];
  model: Model;
}

export function FollowedImages({ id, followed, model }: FollowedImagesProps) {
  const [limit, setLimit] = useState(INITIAL_APPLICATIONS);
  const byId = new Map(followed.map((one) => [one.application, one]));
  const applications = worstFirst(model.pick(byId.keys()));
  if (applications.length === 0) return null;
  return (
    <section aria-label="Followed images">
      <h3>Followed images</h3>
      {applications.slice(0, limit).map((item) => {
        const { remarks = [], faults = [], images = [] } = byId.get(item.id) ?? {};
        return (
          <div key={item.id} class="followed">
            {item.id !== id && <ObjectLink item={item} />}
            {remarks.length > 0 && <p class="kind text">{remarks.map(toSentence).join(' ')}</p>}
            <Faults faults={faults} />
            {images.map((image) => (
              <ImageCard key={image.name} image={image} />
            ))}
          </div>
        );
      })}
      {applications.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit * 5)}>
          Show more of {applications.length.toLocaleString()} Applications
        </button>
      )}
    </section>
  );
}

function ImageCard({ image }: { image: DetailImage }) {
  const { name, phase, state, current, chosen, passedOver, location, message, write, faults, firstCause } =
    image;
  return (
    <article class="image" aria-label={name}>
      <div class="image-head">
        <b class="text">{name}</b>
        <StateLabel state={state} label={phaseLabels[phase]} />
      </div>
      {name !== image.image && <code class="kind text">{image.image}</code>}
      {message && <p class="text">{toSentence(message)}</p>}
      <dl>
        <Row label="Current">{current && <Version text={current} />}</Row>
        <Row label="Chosen">{chosen && <Version text={chosen} />}</Row>
        <Row label="Passed over">
          {passedOver.length > 0 &&
            passedOver.map(({ tag, why }) => (
              <p key={tag} class="text">
                <Version text={tag} /> <span class="kind">{why}</span>
              </p>
            ))}
        </Row>
        <Row label="Set in">{location && <code class="text">{location}</code>}</Row>
        <Row label="Last write">
          {write && (
            <p class="text">
              <Version text={write.version} />{' '}
              {write.commit && <span class="kind">in {shortRevision(write.commit)} </span>}
              <TimeAgo time={write.time} />
              {write.undoneBy && <span class="kind">, undone by {write.undoneBy}</span>}
            </p>
          )}
        </Row>
        <Row label="Fault">
          {firstCause && (
            <p class="text">
              {firstCause} <span class="kind">is the first cause, above</span>
            </p>
          )}
        </Row>
      </dl>
      <Faults faults={faults} />
    </article>
  );
}

function Row({ label, children }: { label: string; children: ComponentChildren }) {
  if (!children) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Version({ text }: { text: string }) {
  return (
    <code class="text" title={text}>
      {shortRevision(text)}
    </code>
  );
}

function Faults({ faults }: { faults: readonly DetailFault[] }) {
  return faults.map((fault) => (
    <div key={fault.message} class="fault failed">
      <b>{fault.reason}</b>
      <FaultText fault={fault} />
    </div>
  ));
}
