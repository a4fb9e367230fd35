/** Image Updater's CRD prunes the status fields that it lacks, so what Fairlead adds to an ImageUpdater's is conditions. */

/** Its message is the `updaterVersionOf` that every selected Application has been checked with. */
export const CHECKED = 'Checked';

/** False while an Application doesn't run a chosen version, also where nothing fails, as in a dry run. */
export const IMAGES_CURRENT = 'ImagesCurrent';
