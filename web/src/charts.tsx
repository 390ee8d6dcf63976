import { bisectCenter, max, range, sum } from "d3-array";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Described, onKeys, Tooltip, useSize, type Description, type Pointer } from "./controls";
import { at, type Histogram, type History, type Unit } from "./data";
import { amount, axisTicks, brief, counted, percent } from "./format";

const margin = { left: 58, right: 22, top: 10, bottom: 24 };

/** Turns fractions of the plot into pixels. */
type Place = (fraction: number) => number;

interface PlotProps {
  label: string;
  height: number;
  top: number;
  unit: Unit;
  /** Where each item that can be pointed at lies, as a fraction of the width. */
  stops: number[];
  ticks: (width: number) => { fraction: number; label: string }[];
  describe: (item: number) => Description;
  children: (x: Place, y: Place, pointed: number | undefined) => ComponentChildren;
}

/** Axes, a grid, and a tooltip that the pointer or the arrow keys move. */
function Plot({ label, height, top, unit, stops, ticks, describe, children }: PlotProps) {
  const box = useRef<HTMLDivElement>(null);
  const { width } = useSize(box);
  const [pointed, setPointed] = useState<{ item: number; pointer: Pointer } | null>(null);
  const inner = Math.max(width - margin.left - margin.right, 1);
  const x: Place = (fraction) => margin.left + fraction * inner;
  const y: Place = (fraction) =>
    margin.top + (1 - fraction) * (height - margin.top - margin.bottom);
  const corner = () => box.current?.getBoundingClientRect() ?? new DOMRect();
  const step = (by: number) => () => {
    const stride = Math.ceil(stops.length / 100);
    const item = Math.max(0, Math.min((pointed?.item ?? -stride) + by * stride, stops.length - 1));
    const { left, top: clientY } = corner();
    setPointed({ item, pointer: { clientX: left + x(at(stops, item)), clientY } });
  };
  return (
    <div
      ref={box}
      class="plot"
      tabIndex={0}
      role="img"
      aria-label={label}
      onKeyDown={onKeys({ ArrowLeft: step(-1), ArrowRight: step(1) })}
      onPointerMove={(pointer) => {
        const fraction = (pointer.clientX - corner().left - margin.left) / inner;
        setPointed({ item: bisectCenter(stops, fraction), pointer });
      }}
      onPointerLeave={() => setPointed(null)}
      onBlur={() => setPointed(null)}
    >
      <svg width="100%" height={height}>
        {axisTicks(0, top, height / 55, unit).map((tick) => (
          <g transform={`translate(0 ${Math.round(y(tick.value / top)) + 0.5})`}>
            <line x1={x(0)} x2={x(1)} />
            <text x={x(0) - 8} dy="0.35em" text-anchor="end">
              {tick.label}
            </text>
          </g>
        ))}
        {ticks(inner).map((tick) => (
          <text x={x(tick.fraction)} y={height - 6} text-anchor="middle">
            {tick.label}
          </text>
        ))}
        {children(x, y, pointed?.item)}
      </svg>
      {pointed && (
        <Tooltip pointer={pointed.pointer}>
          <Described {...describe(pointed.item)} />
        </Tooltip>
      )}
    </div>
  );
}

interface HistogramProps {
  histogram: Histogram;
  noun: string;
  height: number;
}

export function HistogramChart({ histogram, noun, height }: HistogramProps) {
  const { unit, low, high, counts } = histogram;
  const bins = counts.length;
  const top = max(counts) || 1;
  const edge = (bin: number) => brief(low * (high / low) ** (bin / bins), unit);
  // Sizes start at zero; durations start at the shortest.
  const lowEdge = (bin: number) => (bin === 0 && unit === "bytes" ? "0" : edge(bin));
  return (
    <Plot
      label={`Histogram of ${counted(sum(counts), noun)}`}
      height={height}
      top={top}
      unit="count"
      stops={range(bins).map((bin) => (bin + 0.5) / bins)}
      ticks={(width) =>
        range(0, bins + 1, 2 ** Math.max(0, Math.ceil(Math.log2((56 * bins) / width)))).map(
          (bin) => ({ fraction: bin / bins, label: lowEdge(bin) }),
        )
      }
      describe={(bin) => ({
        title: `${lowEdge(bin)} to ${edge(bin + 1)}`,
        facts: [`${counted(at(counts, bin), noun)} · ${percent(at(counts, bin) / sum(counts))}`],
      })}
    >
      {(x, y, pointed) =>
        counts.map((count, bin) => {
          // The rare slow call is what the reader looks for, so no bar is too short to see.
          const size = count && Math.max(y(0) - y(count / top), 2);
          return (
            <rect
              class={bin === pointed ? "pointed" : undefined}
              x={x(bin / bins) + 1}
              y={y(0) - size}
              width={Math.max(x(1 / bins) - x(0) - 2, 1)}
              height={size}
              rx={1.5}
            />
          );
        })
      }
    </Plot>
  );
}

export function HistoryChart({ history: { unit, places, series } }: { history: History }) {
  const end = places.at(-1) || 1;
  const stops = places.map((place) => place / end);
  const top = 1.05 * (max(series, ({ values }) => max(values)) || 1);
  return (
    <>
      <Plot
        label="Live memory over the run"
        height={196}
        top={top}
        unit="bytes"
        stops={stops}
        ticks={(width) =>
          axisTicks(0, end, width / 110, unit).map(({ value, label }) => ({
            fraction: value / end,
            label,
          }))
        }
        describe={(point) => ({
          title: `After ${amount(at(places, point), unit)}${unit === "count" ? " calls" : ""}`,
          facts: series.map(
            ({ title, values }) => `${title}: ${amount(at(values, point), "bytes")}`,
          ),
        })}
      >
        {(x, y, pointed) => (
          <>
            {series.map(({ values }, index) => {
              const line = values
                .map((value, i) => `${x(at(stops, i))},${y(value / top)}`)
                .join(" ");
              const floor = `${x(1)},${y(0)} ${x(at(stops, 0))},${y(0)}`;
              return (
                <g class={`series-${index}`}>
                  {index === 0 && <polygon points={`${line} ${floor}`} />}
                  <polyline points={line} />
                </g>
              );
            })}
            {pointed !== undefined && (
              <path class="rule" d={`M${x(at(stops, pointed))},${y(0)}V${y(1)}`} />
            )}
          </>
        )}
      </Plot>
      <div class="legend">
        {series.map(({ title }, index) => (
          <span>
            <i class={`series-${index}`} /> {title}
          </span>
        ))}
      </div>
    </>
  );
}
