// The words and the colour of a frame.
import { sum } from "d3-array";
import type { Description } from "../controls";
import { at, type FlameChoice, type Frames, type NameId } from "../data";
import { amount, counted, percent } from "../format";
import { fullOf, kindOf, linkTo, shadeOf } from "../names";
import { everything, type FlameLayout } from "./layout";

export function frameLabel(
  frames: Frames,
  frame: number,
  nameOf: (name: NameId) => string,
): string {
  const name = frames.names[frame];
  if (name === undefined) return "All";
  return name < 0 ? `${counted(-name, "more frame")}, merged` : nameOf(name);
}

/** A class of styles/flame.css, and from 0 to 1, which of its shades. */
export function framePaint(frames: Frames, frame: number): [kind: string, shade: number] {
  const name = frames.names[frame];
  if (name === undefined) return ["everything", 0];
  if (name < 0) return ["merged", 0];
  const flagged = frames.flags[frame] === 1;
  if (!frames.before) return [kindOf(name) + (flagged ? " estimate" : ""), shadeOf(name)];
  const [before, after] = [at(frames.before, frame), at(frames.totals, frame)];
  if (!flagged || before === after) return ["unchanged", 0];
  const change = Math.abs(after - before) / Math.max(after, before);
  return [after > before ? "grew" : "shrank", Math.sqrt(change)];
}

export function describeFrame(
  choice: FlameChoice,
  layout: FlameLayout,
  frame: number,
): Description {
  const { frames } = layout;
  const valueIn = (values: number[]) =>
    values[frame] ?? sum(values, (value, each) => (layout.parent(each) === everything ? value : 0));
  const text = (value: number) => amount(value / choice.divisor, choice.unit);
  const total = valueIn(frames.totals);
  const flagged = frames.flags[frame] === 1;
  const title = frameLabel(frames, frame, fullOf);
  if (frames.before) {
    const before = valueIn(frames.before);
    const [sign, change] = [total < before ? "−" : "+", Math.abs(total - before)];
    const ratio = before === 0 ? "new" : sign + percent(change / before);
    const isNamed = (frames.names[frame] ?? -1) >= 0;
    const facts = [`${text(before)} → ${text(total)}`, `${sign}${text(change)} (${ratio})`];
    return { title, facts: [...facts, isNamed && !flagged ? "Within noise" : ""] };
  }
  const self = frames === choice.topDown ? (frames.selves[frame] ?? 0) : 0;
  const waiting = valueIn(frames.waiting);
  const facts = [
    `${flagged ? "~" : ""}${text(total)} · ${percent(total / layout.whole)} of all`,
    self > 0 && self < total ? `${text(self)} in itself` : "",
    waiting > 0 ? `${text(waiting)} waiting` : "",
    [flagged && "Estimate", frames.remarks?.[frame]].filter(Boolean).join(": "),
  ];
  return { title, facts, href: linkTo(frames.names[frame] ?? null) };
}
