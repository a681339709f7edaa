import type { VNode } from "preact";
import { type Color, cssColor } from "./colors.ts";
import { across, type Captioned, Frame, type Key, SIDE } from "./frame.tsx";
import { type Axis, scaleOf } from "./scale.ts";

export interface Span {
  from: number;
  to: number;
  /** Counted from 0 at the top. A fraction places it within a lane. */
  lane: number;
  /** How many lanes it covers; 1 by default. */
  thickness?: number;
  color: Color;
  /** For the tooltip. */
  name?: string;
}

export interface TimelineProps extends Captioned {
  x: Axis;
  /** The lanes' names, or only how many there are. */
  lanes: readonly string[] | number;
  spans: readonly Span[];
  keys?: readonly Key[];
  heightPixels?: number;
  /** Where a script runs: called with the index of the span that was clicked. */
  onPick?: (index: number) => void;
}

/** With more spans than this, those of one colour become one mark, with no tooltips. */
const MOST_SEPARATE_SPANS = 3000;
const LABEL_PIXELS = 16;

/** What ran where and when. */
export function Timeline(props: TimelineProps): VNode {
  const { lanes, spans, onPick } = props;
  const names = typeof lanes === "number" ? [] : lanes;
  const laneCount = Math.max(1, typeof lanes === "number" ? lanes : lanes.length);
  const heightPixels = props.heightPixels ?? Math.min(400, Math.max(120, laneCount * 24));
  const labelEvery = Math.ceil((laneCount * LABEL_PIXELS) / heightPixels);
  const ticks = names
    .map((text, lane) => ({ text, share: 1 - (lane + 0.5) / laneCount }))
    .filter((_, lane) => lane % labelEvery === 0);
  const times = props.x.domain ?? spans.flatMap((span) => [span.from, span.to]);
  const x = scaleOf(props.x, times);
  const outline = ({ from, to, lane, thickness = 1 }: Span): string => {
    const left = across(x, from);
    const width = Math.max(2, across(x, to) - left);
    const height = Math.max(2, Math.round((thickness / laneCount) * SIDE));
    return `M${left} ${Math.round((lane / laneCount) * SIDE)}h${width}v${height}H${left}Z`;
  };
  const separately = (): VNode[] =>
    spans.map((span, index) => (
      // biome-ignore lint/a11y/noStaticElementInteractions: a table offers the same by keyboard
      <path
        class={onPick ? "span pickable" : "span"}
        fill={cssColor(span.color)}
        d={outline(span)}
        onClick={onPick && (() => onPick(index))}
      >
        {span.name && <title>{span.name}</title>}
      </path>
    ));
  const byColor = (): VNode[] =>
    [...new Set(spans.map((span) => span.color))].map((color) => {
      const outlines = new Set(spans.filter((span) => span.color === color).map(outline));
      return <path fill={cssColor(color)} d={[...outlines].join("")} />;
    });
  return (
    <Frame {...props} x={x} y={{ ticks }} heightPixels={heightPixels} hasGrid={false}>
      {spans.length > MOST_SEPARATE_SPANS ? byColor() : separately()}
    </Frame>
  );
}
