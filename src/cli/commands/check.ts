import { Command } from 'commander';
import { withCheckoutArguments, withTenancyFlags } from '../flags.ts';
import type { CheckFlags } from '../offline/check.ts';

export const checkCommand = withTenancyFlags(
  withCheckoutArguments(
    new Command('check').description(
      'Build a repository with no cluster and no network, and report its problems',
    ),
  ).optionsGroup('Report what a controller with these flags would deny:'),
)
  .addHelpText(
    'after',
    '\nExits with 1 if there is an error; warnings and notes leave it at 0.\n\nExamples:\n  fairlead check .\n  fairlead check . --path clusters/production --multi-tenant --admin-namespaces=flux-system',
  )
  .action(async (folder: string, flags: CheckFlags) =>
    (await import('../offline/check.ts')).runCheck(folder, flags),
  );
