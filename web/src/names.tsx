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

/** A name with its parameters subdued; a link if `href` is given. */
export function Name({ name, href }: { name: NameId; href?: string }) {
  const label = labelOf(name);
  const cut = bareOf(name) === label ? -1 : label.search(/(?<!^|operator)\((?!anonymous)/);
  return (
    <a class={`name ${kindOf(name)}`} href={href} title={fullOf(name)}>
      {cut < 0 ? label : label.slice(0, cut)}
      {cut >= 0 && <span class="faint">{label.slice(cut)}</span>}
    </a>
  );
}
