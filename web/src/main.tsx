import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { BlockView } from "./blocks";
import { onKeys } from "./controls";
import { at, page, type View } from "./data";

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash;
}

const shortcuts = onKeys({
  "/": () => document.querySelector<HTMLElement>("main:not([hidden]) input")?.focus(),
  ...Object.fromEntries(
    page.views.map((view, index) => [index + 1, () => (location.hash = view.id)]),
  ),
});

function ViewBody({ view, hidden, chosen }: { view: View; hidden: boolean; chosen?: number }) {
  const isFirst = view === page.views[0];
  const notes = isFirst ? [...new Set(page.views.flatMap((each) => each.notes))] : view.notes;
  const fills = view.blocks.length === 1 && !isFirst;
  return (
    <main id={`${view.id}-view`} class={fills ? "fills" : "board"} hidden={hidden} tabIndex={-1}>
      {view.blocks.map((block) => (
        <BlockView block={block} chosen={chosen} />
      ))}
      {notes.length > 0 && (
        <aside class="notes">
          {!fills && <h2>What this page merged or left out</h2>}
          {notes.map((note) => (
            <p>{note}</p>
          ))}
        </aside>
      )}
    </main>
  );
}

function App() {
  const [id, argument] = useHash().slice(1).split("/");
  const current = page.views.find((view) => view.id === id) ?? at(page.views, 0);
  // A view is built on its first visit, and then keeps its zoom and its search.
  const [visited] = useState(new Set<View>());
  visited.add(current);
  useLayoutEffect(() => {
    const main = document.getElementById(`${current.id}-view`);
    (main?.querySelector<HTMLElement>(".fills .keyed") ?? main)?.focus({ preventScroll: true });
  }, [current]);
  return (
    <>
      <header>
        <div class="identity">
          <h1 title={page.title}>{page.title}</h1>
          <p>{page.subtitle}</p>
        </div>
        <nav aria-label="Views">
          {page.views.map((view, index) => (
            <a
              href={`#${view.id}`}
              aria-current={view === current && "page"}
              title={`Key ${index + 1}`}
            >
              {view.title}
            </a>
          ))}
        </nav>
        <span class="brand">stint</span>
      </header>
      {[...visited].map((view) => (
        <ViewBody
          key={view.id}
          view={view}
          hidden={view !== current}
          chosen={view === current && argument ? Number(argument) : undefined}
        />
      ))}
    </>
  );
}

document.title = `${page.title} · stint`;
addEventListener("keydown", (event) => {
  // Views take the focus by themselves, which needs no ring until Tab moves it.
  if (event.key === "Tab") document.body.classList.add("tabbing");
  if (!(event.target as Element).matches("input, select")) shortcuts(event);
});
render(<App />, document.body.appendChild(document.createElement("div")));
