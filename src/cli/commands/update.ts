import { Command } from 'commander';
import { withCheckoutArguments, withMirrorFlag } from '../flags.ts';
import type { UpdateFlags } from '../offline/update.ts';

export const updateCommand = withMirrorFlag(
  withCheckoutArguments(
    new Command('update').description(
      'Scan registries and write the newest allowed images into a working tree',
    ),
  ).option('--dry-run', 'show the changes, and write nothing'),
)
  .addHelpText(
    'after',
    '\nIt signs in to registries as "docker pull" would, and makes no commit.\n\nExamples:\n  fairlead update . --dry-run\n  fairlead update . --path clusters/staging && git commit -am "Update images"',
  )
  .action(async (folder: string, flags: UpdateFlags) =>
    (await import('../offline/update.ts')).runUpdate(folder, flags),
  );
