import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Described, onKeys, Search, Status, Tooltip, useSize, type Pointer } from "../controls";
import { at, type TimelineData } from "../data";
import { amount, axisTicks, counted, digits } from "../format";
import { search } from "../names";
import { draw } from "./draw";
import { describeCounter, describeSlice, findSlices, lengthOf, placeTracks } from "./tracks";
import { rowHeight, sliceAt, spanOf, tracksOf, type PlacedTrack, type Slice } from "./tracks";
import { useZoom } from "./zoom";

/** A canvas does not follow the theme by itself. */
function useDarkness(): boolean {
  const query = useMemo(() => matchMedia("(prefers-color-scheme: dark)"), []);
  const [dark, setDark] = useState(query.matches);
  useLayoutEffect(() => {
    query.onchange = () => setDark(query.matches);
  }, [query]);
  return dark;
}

function Heading({
  track,
  open,
  onToggle,
}: {
  track: PlacedTrack;
  open: boolean;
  onToggle: () => void;
}) {
  const folded = track.rows.length - track.shownRows;
  const { counter } = track;
  return (
    <div class="heading" style={{ height: track.height }}>
      <div>
        <b title={track.title}>{track.title}</b>
        {counter && <small>{`${digits(counter.low)} to ${digits(counter.high)}`}</small>}
        {(open || folded > 0) && (
          <button aria-expanded={open} onClick={onToggle}>
            {open ? "Fewer levels" : counted(folded, "more level")}
          </button>
        )}
      </div>
    </div>
  );
}

export function Timeline({ data }: { data: TimelineData }) {
  const scroller = useRef<HTMLDivElement>(null);
  const ruler = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { height } = useSize(scroller);
  const { width } = useSize(ruler);
  const dark = useDarkness();
  const [scrollTop, setScrollTop] = useState(0);
  const [opened, setOpened] = useState<number[]>([]);
  const [query, setQuery] = useState("");
  const [selected, setSelected] = useState<Slice | null>(null);
  const [pointer, setPointer] = useState<Pointer | null>(null);

  const all = useMemo(() => tracksOf(data), [data]);
  const whole = useMemo(() => spanOf(all), [all]);
  const tracks = useMemo(() => placeTracks(all, opened, height), [all, opened, height]);
  const matches = useMemo(() => search(query), [query]);
  const found = useMemo(() => (matches ? findSlices(all, matches) : []), [all, matches]);
  const scrollBy = useCallback((pixels: number) => scroller.current?.scrollBy(0, pixels), []);
  const { span, show, steer } = useZoom(canvas, whole, width, scrollBy);
  const [from, to] = span;
  const ticks = useMemo(() => axisTicks(...span, width / 130, data.unit), [span, width, data]);

  useLayoutEffect(() => {
    if (!canvas.current || width === 0) return;
    const gridTimes = ticks.map((tick) => tick.value);
    draw(canvas.current, { tracks, span, gridTimes, scrollTop, width, height, matches, selected });
  }, [tracks, span, ticks, scrollTop, width, height, matches, selected, dark]);

  const pointAt = ({ clientX, clientY }: Pointer) => {
    const { left, top } = canvas.current?.getBoundingClientRect() ?? new DOMRect();
    const pixel = (to - from) / width;
    const [time, y] = [from + (clientX - left) * pixel, clientY - top + scrollTop];
    const slice = sliceAt(tracks, time, y, 2 * pixel);
    const counter = tracks.find((track) => y < track.top + track.height)?.counter;
    const ofCounter = counter && describeCounter(counter, time);
    return { slice, description: slice ? describeSlice(slice, data.unit) : ofCounter };
  };
  const visit = (slice?: Slice | null) => {
    if (!slice) return;
    const track = at(tracks, slice.track);
    const depth = track.rows.indexOf(slice.row);
    if (depth >= track.shownRows) setOpened([...opened, slice.track]);
    setSelected(slice);
    const start = at(slice.row.starts, slice.index);
    const margin = lengthOf(slice) / 4 || (to - from) / 2;
    show([start - margin, start + lengthOf(slice) + margin]);
    requestAnimationFrame(() =>
      scroller.current?.scrollTo(0, track.top + depth * rowHeight - height / 2),
    );
  };
  const place = found.findIndex(
    ({ row, index }) => row === selected?.row && index === selected.index,
  );
  const neighbour = (by: number) => () => {
    if (selected?.row.names[selected.index + by] === undefined) return;
    visit({ ...selected, index: selected.index + by });
  };
  const reset = () => {
    setSelected(null);
    show(whole);
  };
  const [left, right, closer, further] = [
    steer(-0.2, 1),
    steer(0.2, 1),
    steer(0, 0.5),
    steer(0, 2),
  ];
  const hovered = pointer && pointAt(pointer).description;

  return (
    <>
      <div class="toolbar">
        <div class="segments" role="group" aria-label="Zoom">
          <button aria-label="Zoom out" onClick={further}>
            −
          </button>
          <button aria-label="Zoom in" onClick={closer}>
            +
          </button>
          <button onClick={reset}>Fit</button>
        </div>
        <span class="faint span">
          {amount(Math.round(to - from), data.unit)} of {amount(whole[1] - whole[0], data.unit)}
        </span>
        <Search
          query={query}
          result={
            place < 0 ? `${digits(found.length)} found` : `${place + 1} of ${digits(found.length)}`
          }
          onQuery={setQuery}
          onEnter={() => visit(found[(place + 1) % found.length])}
        />
      </div>
      <div class="ruler">
        <div ref={ruler}>
          {ticks.map(({ value, label }) => {
            const x = Math.round(((value - from) / (to - from)) * width);
            return <span style={{ left: x }}>{x + 7 * label.length + 5 < width && label}</span>;
          })}
        </div>
      </div>
      <div
        ref={scroller}
        class="lanes keyed"
        tabIndex={0}
        role="application"
        aria-label="Timeline"
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeys({
          ...{ ArrowLeft: left, a: left, ArrowRight: right, d: right },
          ...{ "+": closer, "=": closer, w: closer, "-": further, s: further },
          ...{ ",": neighbour(-1), ".": neighbour(1), f: () => visit(selected), Escape: reset },
        })}
      >
        <div>
          {tracks.map((track, index) => {
            const open = opened.includes(index);
            const others = opened.filter((other) => other !== index);
            const toggle = () => setOpened(open ? others : [...others, index]);
            return <Heading track={track} open={open} onToggle={toggle} />;
          })}
        </div>
        <canvas
          ref={canvas}
          style={{ width, height }}
          onPointerMove={(event) => setPointer(event.buttons ? null : event)}
          onPointerLeave={() => setPointer(null)}
          onPointerDown={() => scroller.current?.focus()}
          onClick={(event) => setSelected(pointAt(event).slice)}
          onDblClick={(event) => visit(pointAt(event).slice)}
        />
      </div>
      <div class="footer">
        <Status
          selected={selected && describeSlice(selected, data.unit)}
          hint="Scroll to zoom, drag to pan, double-click a call to fit it. W and S zoom, A and D pan, Esc resets."
        />
      </div>
      {pointer && hovered && (
        <Tooltip pointer={pointer}>
          <Described {...hovered} />
        </Tooltip>
      )}
    </>
  );
}
