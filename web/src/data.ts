// What src/report/html writes into the page. Long lists are parallel arrays, which keeps them small.

export type Unit = "ns" | "ticks" | "samples" | "bytes" | "count";

/** An index into the arrays of `Page.names`. */
export type NameId = number;
export type NameKind = "function" | "library" | "scope";

export interface Headline {
  figure: string;
  name: NameId | null;
  text: string;
  detail: string;
  /** Where to see more. If empty, beside the name's function. */
  view: string;
  alarming: boolean;
}

/** A narrow table drops the columns with the highest `expendable` first, and never those with 0. */
export type Column = { heading: string; expendable: number } & (
  | { kind: "name"; values: NameId[] }
  | { kind: "bar"; values: number[]; shaded: number[] }
  | { kind: "text" | "label"; texts: string[] }
  | { kind: "figure" | "margin"; texts: string[]; values: number[] }
);

export interface Table {
  rows: number;
  columns: Column[];
}

/** Bins of equal width on a logarithmic scale. */
export interface Histogram {
  unit: Unit;
  low: number;
  high: number;
  counts: number[];
}

export type Neighbour = [name: NameId, total: string, calls: string, percent: number];
export type HotLine = [place: string, inlined: string, source: string, samples: number];

export interface FunctionDetail {
  name: NameId;
  place: string;
  callers: Neighbour[];
  callersCount: number;
  callees: Neighbour[];
  calleesCount: number;
  /** The figures are the minimum, the median, the 99th percentile and the maximum. */
  latency?: { timedOnly: boolean; figures: string[]; histogram?: Histogram };
  samples?: number;
  lines?: HotLine[];
}

/** A parent comes before its children, and siblings come in the order of drawing. */
export interface Frames {
  /** -1 for a root. */
  parents: number[];
  /** Negative for a frame that stands for that many merged ones. */
  names: NameId[];
  totals: number[];
  selves: number[];
  waiting: number[];
  /** 1 for an estimate or, in a comparison, for a change that is more than noise. */
  flags: number[];
  /** In a comparison, the older totals. */
  before?: number[];
  remarks?: string[];
}

export interface FlameChoice {
  title: string;
  unit: Unit;
  /** Turns a total into the unit. */
  divisor: number;
  topDown: Frames;
  bottomUp: Frames;
}

export interface SliceRow {
  /** For each slice, the gap before it and its length. */
  times: number[];
  /** Of the longest call in the slice. */
  names: NameId[];
  /** Negative if some of the calls have another name. */
  counts: number[];
  /** The percentage of the slice that lies between its calls. */
  idle: number[];
  remarks: Record<number, string>;
}

export interface CounterTrack {
  title: string;
  times: number[];
  values: number[];
  lows: number[];
  highs: number[];
}

export interface TimelineData {
  unit: Unit;
  lanes: { title: string; marks: SliceRow; waits: SliceRow; rows: SliceRow[] }[];
  counters: CounterTrack[];
}

export interface History {
  unit: Unit;
  places: number[];
  /** In bytes. The first is the total. */
  series: { title: string; values: number[] }[];
}

export type Block = { title: string; half: boolean } & (
  | { kind: "headlines"; items: Headline[] }
  | { kind: "warnings"; items: string[] }
  | { kind: "facts"; items: { label: string; value: string; caption: string }[] }
  | { kind: "table"; table: Table }
  | { kind: "histogram"; histogram: Histogram }
  | ({ kind: "history" } & History)
  | { kind: "flame"; choices: FlameChoice[] }
  | { kind: "functions"; table: Table; details: FunctionDetail[] }
  | ({ kind: "timeline" } & TimelineData)
);

export interface View {
  id: string;
  title: string;
  blocks: Block[];
  /** What was merged or left out. */
  notes: string[];
}

export interface Page {
  title: string;
  subtitle: string;
  views: View[];
  /** An empty bare or full name is the same as the label. */
  names: { labels: string[]; bare: string[]; full: string[]; kinds: NameKind[] };
  signs: { symbol: string; meaning: string }[];
}

export const page = JSON.parse(document.getElementById("data")?.textContent ?? "") as Page;

/** An element that the data's layout guarantees. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}
