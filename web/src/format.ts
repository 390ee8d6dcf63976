import { ticks } from "d3-array";
import type { Unit } from "./data";

const ladders: Record<Unit, { step: number; suffixes: string[] }> = {
  ns: { step: 1000, suffixes: ["ns", "µs", "ms", "s"] },
  bytes: { step: 1024, suffixes: ["B", "KiB", "MiB", "GiB", "TiB"] },
  count: { step: 1000, suffixes: ["", "k", "M", "G", "T"] },
  samples: { step: 1000, suffixes: ["", "k", "M", "G", "T"] },
  ticks: { step: 1000, suffixes: ["", "k", "M", "G", "T"] },
};

function rungOf(value: number, unit: Unit): [size: number, suffix: string] {
  const { step, suffixes } = ladders[unit];
  let rung = 0;
  while (rung < suffixes.length - 1 && Math.abs(value) >= 999.5 * step ** rung) rung++;
  return [step ** rung, suffixes[rung] ?? ""];
}

export function digits(value: number, decimals = 2): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: decimals });
}

export function counted(count: number, noun: string): string {
  return `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "1.50 ms", "12.0 KiB", "1,200 samples". */
export function amount(value: number, unit: Unit): string {
  if (unit === "count") return digits(value);
  if (unit === "samples" || unit === "ticks") return counted(value, unit.slice(0, -1));
  const [size, suffix] = rungOf(value, unit);
  const scaled = value / size;
  const isWhole = Math.abs(scaled) >= 99.95 || (size === 1 && Number.isInteger(scaled));
  return `${isWhole ? digits(scaled, 0) : scaled.toPrecision(3)} ${suffix}`;
}

/** As short as can be, for an axis: "1.5 ms", "2 k". */
export function brief(value: number, unit: Unit): string {
  const [size, suffix] = rungOf(value, unit);
  return `${digits(Number((value / size).toPrecision(3)), 3)} ${suffix}`.trim();
}

export function percent(fraction: number): string {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return `${(100 * fraction).toFixed(fraction >= 0.9995 ? 0 : 1)}%`;
}

/** Round values in a range, with enough digits to tell them apart. */
export function axisTicks(from: number, to: number, count: number, unit: Unit) {
  const [size, suffix] = rungOf(to, unit);
  return ticks(from / size, to / size, Math.min(count, to - from)).map((tick) => ({
    value: tick * size,
    label: tick === 0 ? "0" : `${digits(tick, 9)} ${suffix}`.trim(),
  }));
}

/** With every digit: "1.234567 ms". */
export function exactly(value: number, unit: Unit): string {
  if (unit !== "ns") return amount(value, unit);
  const [size, suffix] = rungOf(value, unit);
  return `${digits(value / size, 9)} ${suffix}`;
}
