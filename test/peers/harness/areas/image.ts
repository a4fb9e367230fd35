import type { Area } from './area.ts';

export const image: Area = {
  phrases: [/^Latest image tag for/, /^successful scan/],
};
