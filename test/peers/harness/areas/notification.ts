import type { Area } from './area.ts';

export const notification: Area = {
  placeholders: {
    hook: ({ stage, namespace }) => stage.sink.urlFor(namespace),
  },
};
