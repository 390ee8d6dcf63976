// Where the frames of a flame graph lie.
import { at, type Frames } from "../data";

/** The frame above every root. */
export const everything = -1;

export class FlameLayout {
  readonly whole: number;
  private readonly starts: number[] = [];
  private readonly depths: number[] = [];
  private readonly children = new Map<number, number[]>();

  constructor(
    readonly frames: Frames,
    private readonly widths: number[],
  ) {
    const ends = new Map([[everything, 0]]);
    frames.parents.forEach((parent, frame) => {
      const start = ends.get(parent) ?? 0;
      ends.set(parent, start + at(widths, frame)).set(frame, start);
      this.starts.push(start);
      this.depths.push(this.depth(parent) + 1);
      if (!this.children.has(parent)) this.children.set(parent, []);
      if (at(widths, frame) > 0) this.children.get(parent)?.push(frame);
    });
    this.whole = ends.get(everything) ?? 0;
  }

  start = (frame: number) => this.starts[frame] ?? 0;
  width = (frame: number) => this.widths[frame] ?? this.whole;
  depth = (frame: number) => this.depths[frame] ?? 0;
  parent = (frame: number) => this.frames.parents[frame] ?? everything;
  childrenOf = (frame: number) => this.children.get(frame) ?? [];

  /** The frames above `focus`, and those from it down that have at least `share` of its width. */
  visible(focus: number, share: number): number[] {
    const found = [focus];
    for (const frame of found) {
      for (const child of this.childrenOf(frame)) {
        if (this.width(child) >= share * this.width(focus)) found.push(child);
      }
    }
    for (let frame = focus; frame !== everything; frame = this.parent(frame)) {
      found.push(this.parent(frame));
    }
    return found;
  }

  /** The frames with a matching name that lie beneath no other such frame, the widest first. */
  outermost(matches: boolean[]): number[] {
    const found: number[] = [];
    const pending = [everything];
    for (const parent of pending) {
      for (const frame of this.childrenOf(parent)) {
        (matches[at(this.frames.names, frame)] ? found : pending).push(frame);
      }
    }
    return found.sort((left, right) => this.width(right) - this.width(left));
  }
}
