// The timeline's rows, where they lie, and what is under a point.
import { bisectLeft, bisectRight, max, min } from "d3-array";
import type { Description } from "../controls";
import { at, type CounterTrack, type SliceRow, type TimelineData, type Unit } from "../data";
import { amount, counted, digits, exactly } from "../format";
import { fullOf, linkTo } from "../names";

export const rowHeight = 20;
export const trackPadding = 8;
export const counterHeight = 44;
const fewestRows = 6;

export interface Row extends SliceRow {
  starts: Float64Array;
  ends: Float64Array;
  noun: "call" | "mark" | "wait";
}

export interface Counter extends CounterTrack {
  low: number;
  high: number;
}

export interface Track {
  title: string;
  rows: Row[];
  counter?: Counter;
}

/** A track that is folded shows only its first rows. */
export interface PlacedTrack extends Track {
  top: number;
  height: number;
  shownRows: number;
}

export type Span = [from: number, to: number];

export interface Slice {
  track: number;
  row: Row;
  index: number;
}

function decode(row: SliceRow, noun: Row["noun"]): Row {
  const starts = new Float64Array(row.names.length);
  const ends = new Float64Array(row.names.length);
  let time = 0;
  for (let index = 0; index < starts.length; index++) {
    starts[index] = time += at(row.times, 2 * index);
    ends[index] = time += at(row.times, 2 * index + 1);
  }
  return { ...row, starts, ends, noun };
}

export function tracksOf(data: TimelineData): Track[] {
  const counters = data.counters.map((track) => ({
    title: track.title,
    rows: [],
    counter: { ...track, low: Math.min(min(track.lows) ?? 0, 0), high: max(track.highs) ?? 0 },
  }));
  const lanes = data.lanes.map(({ title, marks, waits, rows }) => ({
    title,
    rows: [
      decode(marks, "mark"),
      decode(waits, "wait"),
      ...rows.map((row) => decode(row, "call")),
    ].filter((row) => row.names.length > 0),
  }));
  return [...counters, ...lanes];
}

export function spanOf(tracks: Track[]): Span {
  const times = tracks.flatMap(({ rows, counter }) => [
    ...rows.flatMap((row) => [row.starts[0], row.ends.at(-1)]),
    counter?.times[0],
    counter?.times.at(-1),
  ]);
  const from = min(times, (time) => time) ?? 0;
  return [from, Math.max(max(times, (time) => time) ?? 0, from + 1)];
}

/** Folds each lane to its share of `room`, unless it is one of `opened`. */
export function placeTracks(tracks: Track[], opened: number[], room: number): PlacedTrack[] {
  const counters = tracks.filter((track) => track.counter).length;
  const free = room - counters * counterHeight - tracks.length * 2 * trackPadding;
  const heightAt = (depth: number) =>
    rowHeight * tracks.reduce((rows, track) => rows + Math.min(track.rows.length, depth), 0);
  const deepest = max(tracks, (track) => track.rows.length) ?? 0;
  let depth = tracks.length - counters === 1 ? deepest : fewestRows;
  while (depth < deepest && heightAt(depth + 1) <= free) depth++;
  let bottom = 0;
  return tracks.map((track, index) => {
    const shownRows = Math.min(track.rows.length, opened.includes(index) ? Infinity : depth);
    const content = track.counter ? counterHeight : shownRows * rowHeight;
    const [top, height] = [bottom, content + 2 * trackPadding];
    bottom += height;
    return { ...track, top, height, shownRows };
  });
}

/** The slice at a time and height, or else one within `slack` of that time. */
export function sliceAt(tracks: PlacedTrack[], time: number, y: number, slack: number) {
  const track = tracks.findLastIndex(({ top }) => top <= y);
  const placed = tracks[track];
  const depth = Math.floor((y - (placed?.top ?? 0) - trackPadding) / rowHeight);
  const row = depth < (placed?.shownRows ?? 0) ? placed?.rows[depth] : undefined;
  if (!row) return null;
  const distance = (index: number) =>
    Math.max((row.starts[index] ?? Infinity) - time, time - (row.ends[index] ?? -Infinity));
  const next = bisectLeft(row.ends, time);
  const index = distance(next) <= distance(next - 1) ? next : next - 1;
  return distance(index) <= slack * (row.noun === "mark" ? 3 : 1) ? { track, row, index } : null;
}

export const lengthOf = ({ row, index }: Slice) => at(row.ends, index) - at(row.starts, index);

/** The slices with a matching name, the longest first. */
export function findSlices(tracks: Track[], matches: boolean[]): Slice[] {
  const found: Slice[] = [];
  tracks.forEach(({ rows }, track) => {
    for (const row of rows) {
      row.names.forEach((name, index) => {
        if (matches[name]) found.push({ track, row, index });
      });
    }
  });
  return found.sort((left, right) => lengthOf(right) - lengthOf(left));
}

export function describeSlice(slice: Slice, unit: Unit): Description {
  const { row, index } = slice;
  const [name, count, start] = [at(row.names, index), at(row.counts, index), at(row.starts, index)];
  const length = amount(lengthOf(slice), unit);
  const many = counted(Math.abs(count), row.noun);
  const which = count > 0 ? "" : `; this is the ${row.noun === "mark" ? "first" : "longest"}`;
  const single = row.noun === "mark" ? "Mark" : length;
  const facts = [
    count === 1 ? single : `${many} merged over ${length}${which}`,
    `At ${exactly(start, unit)}`,
    row.remarks[index] ?? "",
  ];
  return { title: fullOf(name), facts, href: linkTo(name) };
}

export function describeCounter(counter: Counter, time: number): Description | null {
  const point = bisectRight(counter.times, time) - 1;
  if (point < 0) return null;
  const [low, high] = [at(counter.lows, point), at(counter.highs, point)];
  const spread = low < high ? `Merged from ${digits(low, 6)} to ${digits(high, 6)}` : "";
  return { title: counter.title, facts: [digits(at(counter.values, point), 6), spread] };
}
