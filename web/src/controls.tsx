import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A key handler that swallows the keys that it knows, and leaves the browser's shortcuts alone. */
export function onKeys(actions: Record<string, () => void>) {
  return (event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
}

export function useSize(element: RefObject<HTMLElement>) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const measure = () => setSize({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return size;
}

interface SearchProps {
  query: string;
  result: string;
  onQuery: (query: string) => void;
  onEnter: () => void;
}

export function Search({ query, result, onQuery, onEnter }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  const leave = () => {
    onQuery("");
    input.current?.closest("section")?.querySelector<HTMLElement>(".keyed")?.focus();
  };
  return (
    <div class="search">
      <output>{query.trim() && result}</output>
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search names"
        spellcheck={false}
        value={query}
        onInput={(event) => onQuery(event.currentTarget.value)}
        onKeyDown={onKeys({ Enter: onEnter, Escape: leave })}
      />
      {!query && <kbd>/</kbd>}
    </div>
  );
}

interface ChooserProps {
  label: string;
  titles: string[];
  chosen: number;
  onChoose: (index: number) => void;
}

/** Buttons for a few short choices, and a menu otherwise. */
export function Chooser({ label, titles, chosen, onChoose }: ChooserProps) {
  if (titles.length < 2) return null;
  if (titles.join().length > 56) {
    return (
      <select aria-label={label} onChange={(event) => onChoose(event.currentTarget.selectedIndex)}>
        {titles.map((title, index) => (
          <option selected={index === chosen}>{title}</option>
        ))}
      </select>
    );
  }
  return (
    <div class="segments" role="group" aria-label={label}>
      {titles.map((title, index) => (
        <button aria-pressed={index === chosen} onClick={() => onChoose(index)}>
          {title}
        </button>
      ))}
    </div>
  );
}

export interface Pointer {
  clientX: number;
  clientY: number;
}

/** Follows the pointer, and stays inside the window. */
export function Tooltip({ pointer, children }: { pointer: Pointer; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const left = Math.min(pointer.clientX + 14, innerWidth - offsetWidth - 12);
    const below = pointer.clientY + 20;
    const top = below + offsetHeight < innerHeight ? below : pointer.clientY - offsetHeight - 12;
    style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  });
  return (
    <div ref={box} class="tooltip" role="tooltip">
      {children}
    </div>
  );
}

/** What is known of a frame or a slice. */
export interface Description {
  title: string;
  facts: string[];
  href?: string;
}

export function Described({ title, facts }: Description) {
  return (
    <>
      <b class="name">{title}</b>
      {facts.filter(Boolean).map((fact) => (
        <span>{fact}</span>
      ))}
    </>
  );
}

/** The line under a graph: what is selected, or else how to steer. */
export function Status({ selected, hint }: { selected: Description | null; hint: string }) {
  return (
    <div class="status" role="status">
      {selected ? <Described {...selected} /> : <span>{hint}</span>}
      {selected?.href && <a href={selected.href}>Callers, latency and lines →</a>}
    </div>
  );
}
