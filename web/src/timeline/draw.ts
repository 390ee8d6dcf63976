// Paints the timeline. The work follows the pixels in view, and not the number of slices.
import { bisectLeft, bisectRight } from "d3-array";
import { at, type NameId } from "../data";
import { bareOf, fitted, kindOf, shadeOf } from "../names";
import { counterHeight, rowHeight, trackPadding } from "./tracks";
import type { Counter, PlacedTrack, Row, Slice, Span } from "./tracks";

export interface Scene {
  tracks: PlacedTrack[];
  span: Span;
  gridTimes: number[];
  scrollTop: number;
  width: number;
  height: number;
  matches: boolean[] | null;
  selected: Slice | null;
}

const letterWidth = 6.65;
const hues = 24;

class Painter {
  private readonly pixelsPerUnit: number;
  private readonly colours = new Map<NameId, string>();

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly scene: Scene,
    private readonly theme: (property: string) => string,
  ) {
    this.pixelsPerUnit = scene.width / (scene.span[1] - scene.span[0]);
  }

  paint() {
    const { pen, scene } = this;
    pen.font = `11px ${this.theme("--mono")}`;
    pen.textBaseline = "middle";
    pen.fillStyle = this.theme("--line");
    for (const time of scene.gridTimes) pen.fillRect(Math.round(this.x(time)), 0, 1, scene.height);
    for (const track of scene.tracks) {
      const top = track.top - scene.scrollTop;
      if (top > scene.height || top + track.height < 0) continue;
      pen.fillStyle = this.theme("--line");
      pen.fillRect(0, top + track.height - 1, scene.width, 1);
      if (track.counter) this.counter(track.counter, top + trackPadding);
      track.rows.slice(0, track.shownRows).forEach((row, depth) => {
        const y = top + trackPadding + depth * rowHeight;
        if (y > -rowHeight && y < scene.height) this.row(row, y);
      });
    }
  }

  /** Clamped, since a canvas draws far-off coordinates wrongly. */
  private x(time: number): number {
    const x = (time - this.scene.span[0]) * this.pixelsPerUnit;
    return Math.max(-8, Math.min(x, this.scene.width + 8));
  }

  private colour(name: NameId): string {
    let colour = this.colours.get(name);
    if (colour === undefined) {
      const chroma = this.theme(kindOf(name) === "library" ? "--library-chroma" : "--slice-chroma");
      const hue = (360 / hues) * Math.floor(shadeOf(name) * hues);
      colour = `oklch(${this.theme("--frame-light")} ${chroma} ${hue})`;
      this.colours.set(name, colour);
    }
    return colour;
  }

  private row(row: Row, y: number) {
    const { pen, scene } = this;
    const [from, to] = scene.span;
    let index = bisectLeft(row.ends, from);
    while ((row.starts[index] ?? Infinity) <= to) {
      const name = at(row.names, index);
      // Whole pixels fill fastest, and two are fine enough for what was merged anyway.
      const left = Math.round(this.x(at(row.starts, index)));
      const narrowest = row.counts[index] === 1 ? 1 : 2;
      const right = Math.max(Math.round(this.x(at(row.ends, index))), left + narrowest);
      pen.globalAlpha = scene.matches && !scene.matches[name] ? 0.18 : 1;
      if (row.noun === "mark") this.mark(row, index, left, y);
      else this.call(row, index, left, right - left, y);
      // Of the slices that end in the next pixel, only a match is worth drawing.
      const covered = from + (right + (row.noun === "mark" ? 4 : 0)) / this.pixelsPerUnit;
      const next = Math.max(index + 1, bisectRight(row.ends, covered, index));
      const seeksMatch = scene.matches && !scene.matches[name];
      do index++;
      while (seeksMatch && index < next && !scene.matches?.[at(row.names, index)]);
      if (!seeksMatch) index = next;
    }
    pen.globalAlpha = 1;
    if (scene.selected?.row !== row) return;
    const reach = row.noun === "mark" ? 7 : 1;
    const left = this.x(at(row.starts, scene.selected.index)) - reach;
    pen.strokeStyle = this.theme("--text");
    pen.lineWidth = 2;
    pen.strokeRect(
      left,
      y,
      this.x(at(row.ends, scene.selected.index)) + reach - left,
      rowHeight - 1,
    );
  }

  private call(row: Row, index: number, left: number, width: number, y: number) {
    const { pen } = this;
    const [name, count, alpha] = [at(row.names, index), at(row.counts, index), pen.globalAlpha];
    // A merged slice is shorter than a call, and paler the less of it its calls fill.
    const inset = count === 1 ? 0 : 3;
    if (count !== 1)
      pen.globalAlpha *= Number(this.theme("--merged")) * (1 - at(row.idle, index) / 250);
    pen.fillStyle = row.noun === "wait" ? this.theme("--wait") : this.colour(name);
    pen.fillRect(left, y + inset, width > 4 ? width - 1 : width, rowHeight - 1 - 2 * inset);
    pen.globalAlpha = alpha;
    if (width < 4 * letterWidth) return;
    const letters = (width - 8) / letterWidth;
    const mixed = `${-count} ${row.noun}s`;
    const prefix = count < 0 ? `${mixed}, longest ` : count > 1 ? `${count}× ` : "";
    const label = prefix + fitted(name, letters - prefix.length);
    pen.fillStyle = this.theme(row.noun === "wait" || count !== 1 ? "--text" : "--frame-text");
    this.label(count < 0 && label.length > letters ? mixed : label, left, left + width, y);
  }

  private mark(row: Row, index: number, x: number, y: number) {
    const { pen } = this;
    const middle = y + rowHeight / 2 - 0.5;
    pen.fillStyle = this.theme("--accent");
    pen.fill(new Path2D(`M${x - 5},${middle}l5,-5 5,5 -5,5z`));
    pen.fillStyle = this.theme("--faint");
    const next = this.x(row.starts[index + 1] ?? Infinity);
    this.label(bareOf(at(row.names, index)), x + 5, next - 5, y);
  }

  private label(text: string, left: number, right: number, y: number) {
    const x = Math.max(left, 0) + 5;
    const letters = Math.floor((right - x - 3) / letterWidth);
    if (letters < 3) return;
    const shown = text.length <= letters ? text : `${text.slice(0, letters - 1)}…`;
    this.pen.fillText(shown, x, y + rowHeight / 2, right - x - 3);
  }

  private counter({ times, values, lows, highs, low, high }: Counter, top: number) {
    const { pen, scene } = this;
    const y = (value: number) => top + counterHeight * (1 - (value - low) / (high - low || 1));
    const first = Math.max(bisectRight(times, scene.span[0]) - 1, 0);
    const end = bisectRight(times, scene.span[1]);
    const line = new Path2D();
    for (let point = first; point < end; point++) {
      const x = this.x(at(times, point));
      for (const series of [lows, highs, values]) line.lineTo(x, y(at(series, point)));
      line.lineTo(this.x(times[point + 1] ?? Infinity), y(at(values, point)));
    }
    pen.strokeStyle = pen.fillStyle = this.theme("--cool");
    pen.lineWidth = 1;
    pen.stroke(line);
    line.lineTo(this.x(Infinity), y(0));
    line.lineTo(this.x(at(times, first)), y(0));
    pen.globalAlpha = 0.2;
    pen.fill(line);
    pen.globalAlpha = 1;
  }
}

export function draw(canvas: HTMLCanvasElement, scene: Scene) {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  canvas.width = scene.width * devicePixelRatio;
  canvas.height = scene.height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const known: Record<string, string> = {};
  const theme = (property: string) => (known[property] ??= style.getPropertyValue(property));
  new Painter(pen, scene, theme).paint();
}
