import { max, sum } from "d3-array";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Chooser, Described, onKeys, Search, Status, Tooltip, useSize } from "../controls";
import type { Pointer } from "../controls";
import { at, type FlameChoice, type Frames } from "../data";
import { percent } from "../format";
import { fitted, kindOf, search } from "../names";
import { everything, FlameLayout } from "./layout";
import { describeFrame, frameLabel, framePaint } from "./look";

const rowHeight = 22;
const narrowestFrame = 1.5;
const narrowestLabel = 34;
const letterWidth = 7;
const leastWaiting = 0.02;
const mostAnimated = 600;

interface FramesProps {
  layout: FlameLayout;
  visible: number[];
  focus: number;
  width: number;
  matches: boolean[] | null;
}

function placeOf(layout: FlameLayout, focus: number, frame: number) {
  const scale = 100 / layout.width(focus);
  return {
    top: layout.depth(frame) * rowHeight,
    left: `${Math.max((layout.start(frame) - layout.start(focus)) * scale, 0)}%`,
    width: `${Math.min(layout.width(frame) * scale, 100)}%`,
  };
}

function drawFrames({ layout, visible, focus, width, matches }: FramesProps) {
  const { frames } = layout;
  return visible.map((frame) => {
    const [kind, shade] = framePaint(frames, frame);
    const above = layout.depth(frame) < layout.depth(focus) ? " above" : "";
    const matched = matches ? (matches[frames.names[frame] ?? -1] ? " match" : " other") : "";
    const waiting = (frames.waiting[frame] ?? 0) / layout.width(frame);
    const pixels = (width * layout.width(frame)) / layout.width(focus);
    return (
      <div
        key={frame}
        data-frame={frame}
        class={`frame ${kind}${above}${matched}`}
        style={{ ...placeOf(layout, focus, frame), "--shade": shade.toFixed(2) }}
      >
        {pixels >= narrowestLabel &&
          frameLabel(frames, frame, (name) => fitted(name, (pixels - 8) / letterWidth))}
        {waiting >= leastWaiting && <i style={{ width: `${100 * waiting}%` }} />}
      </div>
    );
  });
}

function legendOf(frames: Frames): [kind: string, meaning: string][] {
  if (frames.before) {
    return [
      ["grew", "More"],
      ["shrank", "Less"],
      ["unchanged", "Within noise"],
    ];
  }
  const kinds = new Set(frames.names.filter((name) => name >= 0).map(kindOf));
  const entries: [boolean, string, string][] = [
    [kinds.has("function") && kinds.size > 1, "function", "Program"],
    [kinds.has("library"), "library", "Library"],
    [kinds.has("scope"), "scope", "Scope"],
    [frames.flags.includes(1), "function estimate", "Estimate"],
    [
      frames.waiting.some((waiting, frame) => waiting >= leastWaiting * at(frames.totals, frame)),
      "waits",
      "Waiting",
    ],
  ];
  return entries.filter(([used]) => used).map(([, kind, meaning]) => [kind, meaning]);
}

export function FlameGraph({ choices }: { choices: FlameChoice[] }) {
  const [shown, setShown] = useState({ choice: 0, direction: 0, side: 0 });
  const [focus, setFocus] = useState(everything);
  const [cursor, setCursor] = useState<number | null>(null);
  const [hover, setHover] = useState<{ frame: number; pointer: Pointer } | null>(null);
  const [query, setQuery] = useState("");
  const box = useRef<HTMLDivElement>(null);
  const width = useSize(box).width || innerWidth;

  const choice = at(choices, shown.choice);
  const frames = shown.direction === 0 ? choice.topDown : choice.bottomUp;
  const layout = useMemo(
    () => new FlameLayout(frames, (shown.side === 1 && frames.before) || frames.totals),
    [frames, shown.side],
  );
  const matches = useMemo(() => search(query), [query]);
  const found = useMemo(() => (matches ? layout.outermost(matches) : []), [layout, matches]);
  const visible = useMemo(
    () => layout.visible(focus, narrowestFrame / width),
    [layout, focus, width],
  );
  const drawn = useMemo(
    () => drawFrames({ layout, visible, focus, width, matches }),
    [layout, visible, focus, width, matches],
  );
  const legend = useMemo(() => legendOf(frames), [frames]);
  useEffect(() => {
    box.current?.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  }, [cursor]);

  const zoom = (frame: number) => {
    setFocus(frame);
    setCursor(frame === everything ? null : frame);
    setHover(null);
  };
  const chooser = (key: keyof typeof shown, label: string, titles: string[]) => {
    const choose = (index: number) => {
      setShown({ ...shown, [key]: index });
      zoom(everything);
    };
    return <Chooser label={label} titles={titles} chosen={shown[key]} onChoose={choose} />;
  };
  const here = cursor ?? everything;
  const move = (frame?: number) => {
    if (frame === undefined) return;
    setCursor(frame);
    if (!visible.includes(frame)) setFocus(frame);
  };
  const sideways = (by: number) => () => {
    const row = visible.filter((frame) => layout.depth(frame) === layout.depth(here));
    row.sort((left, right) => layout.start(left) - layout.start(right));
    move(row[row.indexOf(here) + by]);
  };
  const below = layout.childrenOf(here);
  const frameAt = ({ target }: Event) => {
    const frame = (target as Element).closest<HTMLElement>(".frame")?.dataset.frame;
    return frame === undefined ? null : Number(frame);
  };

  return (
    <>
      <div class="toolbar">
        {chooser(
          "choice",
          "Graph",
          choices.map(({ title }) => title),
        )}
        {chooser("direction", "Direction", ["Top-down", "Bottom-up"])}
        {frames.before && chooser("side", "Widths", ["New widths", "Old widths"])}
        {focus !== everything && <button onClick={() => zoom(everything)}>Reset zoom</button>}
        <Search
          query={query}
          result={
            found.length ? `${percent(sum(found, layout.width) / layout.whole)} of all` : "No match"
          }
          onQuery={setQuery}
          onEnter={() => zoom(found[(found.indexOf(focus) + 1) % found.length] ?? focus)}
        />
      </div>
      <div
        class="flames keyed"
        tabIndex={0}
        role="application"
        aria-label="Flame graph"
        onKeyDown={onKeys({
          ArrowUp: () => move(layout.parent(here)),
          ArrowDown: () => move(below.find((frame) => visible.includes(frame)) ?? below[0]),
          ArrowLeft: sideways(-1),
          ArrowRight: sideways(1),
          Enter: () => zoom(here),
          Backspace: () => zoom(layout.parent(focus)),
          Escape: () => zoom(everything),
        })}
      >
        <div
          key={Object.values(shown).join()}
          ref={box}
          class={visible.length < mostAnimated ? "frames animated" : "frames"}
          style={{ height: ((max(visible, layout.depth) ?? 0) + 1) * rowHeight }}
          onClick={(event) => zoom(frameAt(event) ?? focus)}
          onPointerMove={(pointer) => {
            const frame = frameAt(pointer);
            setHover(frame === null ? null : { frame, pointer });
          }}
          onPointerLeave={() => setHover(null)}
        >
          {layout.whole > 0 ? drawn : <p class="faint">Nothing to draw.</p>}
          {cursor !== null && <div class="cursor" style={placeOf(layout, focus, cursor)} />}
        </div>
      </div>
      <div class="footer">
        <Status
          selected={cursor === null ? null : describeFrame(choice, layout, cursor)}
          hint="Click a frame to zoom. Arrow keys move, Enter zooms, Esc resets."
        />
        <div class="legend">
          {legend.map(([kind, meaning]) => (
            <span>
              <i class={`swatch ${kind}`} /> {meaning}
            </span>
          ))}
        </div>
      </div>
      {hover && (
        <Tooltip pointer={hover.pointer}>
          <Described {...describeFrame(choice, layout, hover.frame)} />
        </Tooltip>
      )}
    </>
  );
}
