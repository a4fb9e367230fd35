import { ensureServices } from '../../lab/tools.ts';

export default ensureServices;
