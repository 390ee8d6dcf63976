import { at, page, type NameId } from "./data";

export const labelOf = (name: NameId) => at(page.names.labels, name);
export const bareOf = (name: NameId) => at(page.names.bare, name) || labelOf(name);
export const fullOf = (name: NameId) => at(page.names.full, name) || labelOf(name);
export const kindOf = (name: NameId) => at(page.names.kinds, name);

/** From 0 to 1, and the same for a function on every page. */
export function shadeOf(name: NameId): number {
  let hash = 0;
  for (const letter of bareOf(name)) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1);
  return (hash >>> 8) / 2 ** 24;
}

/** Whether each name holds every word of the query, in any case. Null for a blank query. */
export function search(query: string): boolean[] | null {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return null;
  return page.names.labels.map((_, name) => {
    const text = fullOf(name).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

const detailed = new Set(
  page.views
    .flatMap((view) => view.blocks)
    .flatMap((block) => (block.kind === "functions" ? block.details : []))
    .map((detail) => detail.name),
);

export function linkTo(name: NameId | null): string | undefined {
  return name !== null && detailed.has(name) ? `#functions/${name}` : undefined;
}

/** Without as many of its outer namespaces as it takes to fit. */
export function fitted(name: NameId, letters: number): string {
  let text = bareOf(name);
  while (text.length > letters && kindOf(name) !== "scope") {
    const inner = text.replace(/^.+?(::|:(?=\w)|\.(?=[A-Z]|\w+[.:]))/, "");
    if (inner === text || inner === "") break;
    text = inner;
  }
  return text;
}

/** Namespaces and parameters are subdued, and give way first. A link if `href` is given. */
export function Name({ name, href }: { name: NameId; href?: string }) {
  const label = labelOf(name);
  const cut = bareOf(name) === label ? -1 : label.search(/(?<!^|operator)\((?!anonymous)/);
  const [head, parameters] = cut < 0 ? [label, ""] : [label.slice(0, cut), label.slice(cut)];
  const outer =
    kindOf(name) === "scope" ? 0 : (/^.*::(?=[^<>]*(<…>)?$)/.exec(head)?.[0].length ?? 0);
  const Element = href ? "a" : "span";
  return (
    <Element class="name parted" href={href} title={fullOf(name)}>
      {outer > 0 && (
        <span class="faint outer">
          <bdi>{head.slice(0, outer)}</bdi>
        </span>
      )}
      <span class="core">{head.slice(outer)}</span>
      {parameters && <span class="faint parameters">{parameters}</span>}
    </Element>
  );
}
