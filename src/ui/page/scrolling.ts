/** Virtual scrolling and a roving tabindex: a long view draws only visible rows, and is one tab stop. */
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { navigate } from './route.ts';

/** In pixels: the scroll distance between redraws, and how much is drawn beyond each edge. */
const STEP = 200;

export function useViewport() {
  const ref = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', () => setTop(Math.floor(element.scrollTop / STEP) * STEP));
    measure();
    return () => observer.disconnect();
  }, []);
  const shows = (y: number, height = 0) => y + height >= top - STEP && y <= top + size.height + 2 * STEP;
  return { ref, width: size.width, shows };
}

interface CursorOptions {
  has(id: string): boolean;
  first: string | undefined;
  selected: string;
  /** The id that a key moves to, or undefined if it is not a navigation key. */
  after(id: string, key: string): string | undefined;
  /** The selection is scrolled into view again whenever this changes. */
  layoutKey: string;
}

/** The entry at the cursor must always be drawn, with `propsOf`, so that it can keep the focus. */
export function useCursor({ has, first, selected, after, layoutKey }: CursorOptions) {
  const [moved, setMoved] = useState({ id: '', selected, takesFocus: false });
  const cursor = [moved.selected === selected ? moved.id : '', selected].find(has) ?? first;
  const element = useRef<HTMLAnchorElement>(null);
  useLayoutEffect(() => {
    if (moved.takesFocus) element.current?.focus();
  }, [moved]);
  useLayoutEffect(() => {
    if (cursor === selected) element.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [selected, has(selected), layoutKey]);

  const onKeyDown = (event: KeyboardEvent) => {
    const id = cursor && !event.altKey && !event.metaKey ? after(cursor, event.key) : undefined;
    if (id === undefined) return;
    event.preventDefault();
    setMoved({ id, selected, takesFocus: true });
  };
  const propsOf = (id: string) => ({
    'aria-current': id === selected,
    onKeyDown,
    // Holds the cursor in place while a live change reorders the view.
    onFocus: () => id !== moved.id && setMoved({ id, selected, takesFocus: false }),
    tabIndex: id === cursor ? 0 : -1,
    ref: id === cursor ? element : null,
  });
  return { cursor, propsOf };
}

/** Gives the focus to the cursor of the graph or the list. */
export function focusView(): void {
  document.querySelector<HTMLElement>('main [tabindex="0"]')?.focus();
}

export function closePanel(): void {
  focusView();
  navigate({ object: '' });
}
