import { select } from "d3-selection";
import "d3-transition";
import { zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from "d3-zoom";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Span } from "./tracks";

const narrowestSpan = 20;
const glideMs = 160;

/** The part of `whole` that the wheel, the pointer and `show` have brought into view. */
export function useZoom(
  canvas: RefObject<HTMLCanvasElement>,
  whole: Span,
  width: number,
  scrollBy: (pixels: number) => void,
) {
  const [span, setSpan] = useState(whole);
  // Where a glide will end, so that quick key presses add up.
  const goal = useRef(whole);
  const [start, length] = [whole[0], whole[1] - whole[0]];
  const behaviour = useMemo(() => zoom<HTMLCanvasElement, unknown>(), []);

  const transformOf = useCallback(
    ([from, to]: Span): ZoomTransform => {
      const shown = Math.min(Math.max(to - from, narrowestSpan), length);
      const left = Math.max(0, Math.min((from + to - shown) / 2 - start, length - shown));
      return zoomIdentity.scale(length / shown).translate((-left / length) * width, 0);
    },
    [start, length, width],
  );

  const spanIn = useCallback(
    (transform: ZoomTransform): Span => {
      const from = start + (transform.invertX(0) / width) * length;
      return [from, from + length / transform.k];
    },
    [start, length, width],
  );

  useLayoutEffect(() => {
    if (!canvas.current || width === 0) return;
    const box: [[number, number], [number, number]] = [
      [0, 0],
      [width, 0],
    ];
    const isPan = (event: WheelEvent) =>
      event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    behaviour
      .extent(box)
      .translateExtent(box)
      .scaleExtent([1, Math.max(length / narrowestSpan, 1)])
      .clickDistance(3)
      .filter((event: WheelEvent) => (event.type === "wheel" ? !isPan(event) : !event.button))
      .on("zoom", (event: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
        const now = spanIn(event.transform);
        const source = event.sourceEvent as MouseEvent | null;
        if (source) goal.current = now;
        if (source?.type === "mousemove") scrollBy(-source.movementY);
        setSpan(now);
      });
    const target = select(canvas.current);
    target.call(behaviour).on("dblclick.zoom", null);
    target.on("wheel.pan", (event: WheelEvent) => {
      event.preventDefault();
      if (!isPan(event)) return;
      const [from, to] = goal.current;
      const by = ((event.deltaX || event.deltaY) / width) * (to - from);
      const transform = transformOf([from + by, to + by]);
      goal.current = spanIn(transform);
      behaviour.transform(target, transform);
    });
    behaviour.transform(target, transformOf(goal.current));
  }, [canvas, behaviour, transformOf, spanIn, scrollBy, length, width]);

  const show = (wanted: Span) => {
    if (!canvas.current) return;
    const transform = transformOf(wanted);
    goal.current = spanIn(transform);
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const glide = select(canvas.current)
      .transition()
      .duration(still ? 0 : glideMs)
      .ease((time) => time * (2 - time));
    behaviour.transform(glide, transform);
  };
  /** Moves by `shift` widths of the view, and widens it by `factor`. */
  const steer = (shift: number, factor: number) => () => {
    const [from, to] = goal.current;
    const middle = (from + to) / 2 + shift * (to - from);
    show([middle - (factor * (to - from)) / 2, middle + (factor * (to - from)) / 2]);
  };
  return { span, show, steer };
}
