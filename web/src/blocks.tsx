import { HistogramChart, HistoryChart } from "./charts";
import type { Block, Headline, NameId } from "./data";
import { FlameGraph } from "./flame/graph";
import { Functions } from "./functions";
import { linkTo, Name } from "./names";
import { PlainTable } from "./table";
import { Timeline } from "./timeline/view";

function HeadlineView({ item }: { item: Headline }) {
  return (
    <a
      class={item.alarming ? "headline alarming" : "headline"}
      href={item.view ? `#${item.view}` : linkTo(item.name)}
    >
      <strong>{item.figure}</strong>
      <div>
        <p>
          {item.name !== null && <Name name={item.name} />} {item.text}
        </p>
        <small>{item.detail}</small>
      </div>
    </a>
  );
}

function content(block: Block, chosen?: NameId) {
  switch (block.kind) {
    case "headlines":
      return block.items.map((item) => <HeadlineView item={item} />);
    case "warnings":
      return block.items.map((item) => (
        <p role="alert">
          <b>Warning</b> {item}
        </p>
      ));
    case "facts":
      return block.items.map(({ label, value, caption }) => (
        <dl>
          <dt>{label}</dt>
          <dd>{value}</dd>
          <dd class="faint">{caption}</dd>
        </dl>
      ));
    case "table":
      return <PlainTable table={block.table} />;
    case "histogram":
      return <HistogramChart histogram={block.histogram} noun="allocation" height={220} />;
    case "history":
      return <HistoryChart history={block} />;
    case "flame":
      return <FlameGraph choices={block.choices} />;
    case "functions":
      return <Functions table={block.table} details={block.details} chosen={chosen} />;
    case "timeline":
      return <Timeline data={block} />;
  }
}

export function BlockView({ block, chosen }: { block: Block; chosen?: NameId }) {
  return (
    <section class={block.half ? "half" : undefined}>
      {block.title && <h2>{block.title}</h2>}
      <div class={`card ${block.kind}`}>{content(block, chosen)}</div>
    </section>
  );
}
