import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { HistogramChart } from "./charts";
import { onKeys, Search, useSize } from "./controls";
import { at, type FunctionDetail, type NameId, type Neighbour, type Table } from "./data";
import { counted, digits, percent } from "./format";
import { fullOf, labelOf, linkTo, Name, search } from "./names";
import { fittingColumns, Signs, TableRows, useSorting } from "./table";

const firstNeighbours = 6;

function Neighbours({ title, items, count }: { title: string; items: Neighbour[]; count: number }) {
  const [shown, setShown] = useState(firstNeighbours);
  if (count === 0) return null;
  return (
    <div class={title.toLowerCase()}>
      <h3>
        {title} <span>Time</span> <span>Calls</span>
      </h3>
      {items.slice(0, shown).map(([name, total, calls, share]) => (
        <div class="entry" style={{ "--share": `${share}%` }}>
          <Name name={name} href={linkTo(name)} />
          <span>{total}</span>
          <span class="faint">{calls === "-" ? "–" : calls}</span>
        </div>
      ))}
      {shown < items.length ? (
        <button onClick={() => setShown(Infinity)}>Show more of {digits(count)}</button>
      ) : (
        count > items.length && <p class="faint">and {digits(count - items.length)} more</p>
      )}
    </div>
  );
}

function Latency({ timedOnly, figures, histogram }: Required<FunctionDetail>["latency"]) {
  if (!histogram) return <p class="faint">Its one timed call took {figures[0]}.</p>;
  return (
    <div class="latency">
      <h3>{timedOnly ? "Duration of the calls that were timed" : "Duration of one call"}</h3>
      <HistogramChart histogram={histogram} noun="call" height={130} />
      <div class="percentiles">
        {["Min", "Median", "p99", "Max"].map((label, index) => (
          <dl>
            <dt>{label}</dt>
            <dd>{figures[index]}</dd>
          </dl>
        ))}
      </div>
    </div>
  );
}

function HotLines({ lines = [], samples = 0 }: FunctionDetail) {
  if (lines.length === 0) return null;
  return (
    <div class="lines">
      <h3>
        Hot lines <span>of {counted(samples, "sample")}</span>
      </h3>
      {lines.map(([place, inlined, source, hits]) => (
        <div class="entry" style={{ "--share": `${(100 * hits) / samples}%` }}>
          <div>
            {source && <code title={source}>{source}</code>}
            <small title={inlined}>
              {place}
              {inlined && ` · inlined ${inlined}`}
            </small>
          </div>
          <span>{percent(hits / samples)}</span>
        </div>
      ))}
    </div>
  );
}

function Detail({ detail }: { detail: FunctionDetail }) {
  return (
    <aside class="detail" aria-label="The chosen function">
      <div>
        <h2 class="name">{labelOf(detail.name)}</h2>
        {fullOf(detail.name) !== labelOf(detail.name) && (
          <p class="signature name faint">{fullOf(detail.name)}</p>
        )}
        <p class="faint">{detail.place}</p>
      </div>
      <Neighbours title="Callers" items={detail.callers} count={detail.callersCount} />
      <Neighbours title="Callees" items={detail.callees} count={detail.calleesCount} />
      {detail.latency && <Latency {...detail.latency} />}
      <HotLines {...detail} />
      {!detail.latency && (
        <p class="faint">No single call of it was timed, so it has no histogram.</p>
      )}
    </aside>
  );
}

interface Props {
  table: Table;
  details: FunctionDetail[];
  /** The function that a link asked for. */
  chosen?: NameId;
}

export function Functions({ table, details, chosen }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const { width } = useSize(list);
  const fitting = useMemo(() => fittingColumns(table, width), [table, width]);
  const self = table.columns[0];
  const sorted = useSorting(table, self ? { column: self, descending: true } : null);
  const rows = useMemo(() => {
    const matches = search(query);
    return sorted.rows.filter((row) => matches?.[at(details, row).name] ?? true);
  }, [sorted.rows, query, details]);

  const asked = details.findIndex((detail) => detail.name === chosen);
  const selected = asked >= 0 ? asked : rows[0];
  const select = (row?: number) => {
    if (row !== undefined) location.replace(`#functions/${at(details, row).name}`);
  };
  const step = (by: number) => () => {
    const place = rows.indexOf(selected ?? -1) + by;
    select(rows[Math.max(0, Math.min(place, rows.length - 1))]);
  };
  const find = (text: string) => {
    setQuery(text);
    location.replace("#functions");
  };
  useEffect(() => {
    list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  return (
    <>
      <div class="listing">
        <div class="toolbar">
          <span class="faint">{counted(table.rows, "function")}</span>
          <Search
            query={query}
            result={`${digits(rows.length)} found`}
            onQuery={find}
            onEnter={() => list.current?.focus()}
          />
        </div>
        <div
          ref={list}
          class="rows keyed"
          tabIndex={0}
          aria-label="Functions"
          onKeyDown={onKeys({
            ArrowDown: step(1),
            ArrowUp: step(-1),
            PageDown: step(20),
            PageUp: step(-20),
            Home: step(-Infinity),
            End: step(Infinity),
          })}
        >
          <TableRows
            table={fitting}
            {...sorted}
            rows={rows}
            selected={selected}
            onSelect={select}
          />
        </div>
        <Signs table={table} />
      </div>
      {selected === undefined ? (
        <aside class="detail faint">No function matches.</aside>
      ) : (
        <Detail key={selected} detail={at(details, selected)} />
      )}
    </>
  );
}
