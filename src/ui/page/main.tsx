import { render } from 'preact';
import { signIn } from './api.ts';
import { App } from './app.tsx';

await signIn();
render(<App />, document.body);

// A link pasted into an open tab changes only the fragment, which loads nothing by itself.
addEventListener('hashchange', () => {
  if (location.hash.startsWith('#token=')) location.reload();
});
