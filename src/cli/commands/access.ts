import { Command } from 'commander';
import type { AccessFlags } from '../cluster/access.ts';
import { withExamples, withSessionFlags, withTenancyFlags } from '../flags.ts';

export const accessCommand = new Command('access')
  .description('Show who may use what across namespaces, through which Grant, and what is refused')
  .option('-A, --all-namespaces', 'show all, not only what concerns one namespace')
  .action(async (flags: AccessFlags) => (await import('../cluster/access.ts')).runAccess(flags));

withTenancyFlags(
  withSessionFlags(accessCommand).optionsGroup(
    'Also report what a controller with these flags would refuse:',
  ),
);
withExamples(accessCommand, [
  'access -A',
  'access -n team-a',
  'access -A --multi-tenant --admin-namespaces=flux-system',
]);
