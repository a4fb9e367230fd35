import { fluxControllers, peerPrograms, requirePeers } from '../../../lab/peers/programs.ts';

/** Names every missing program at once, before anything starts. */
export default function setup(): void {
  requirePeers(process.env.RECORD ? fluxControllers : peerPrograms);
}
