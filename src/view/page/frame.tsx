import type { ComponentChildren, VNode } from "preact";
import { type Color, cssColor } from "./colors.ts";
import type { Scale } from "./scale.ts";

/** Marks are drawn on a square of this side, which is stretched to fit. Text is never stretched. */
export const SIDE: number = 2000;

export const across = (scale: Scale, value: number): number =>
  Math.round(scale.share(value) * SIDE);
export const down = (scale: Scale, value: number): number => SIDE - across(scale, value);
export const cssPercent = (share: number): string => `${Number((share * 100).toFixed(2))}%`;

export interface Key {
  name: string;
  color: Color;
}

export function Swatch({ name, color }: Key): VNode {
  return (
    <span class="key">
      <i style={{ background: cssColor(color) }} />
      {name}
    </span>
  );
}

export function Legend({ keys }: { keys: readonly Key[] }): VNode {
  return <div class="legend">{keys.map(Swatch)}</div>;
}

export interface Captioned {
  title: string;
  /** A line under the figure: how to read it, or whose data it shows. */
  note?: string;
}

interface FigureProps extends Captioned {
  keys?: readonly Key[];
  children: ComponentChildren;
}

export function Figure({ title, note, keys = [], children }: FigureProps): VNode {
  return (
    <figure>
      <figcaption>{title}</figcaption>
      {keys.length > 0 && <Legend keys={keys} />}
      {children}
      {note && <p class="small">{note}</p>}
    </figure>
  );
}

interface FrameProps extends FigureProps {
  x: Scale;
  y: Pick<Scale, "label" | "ticks">;
  heightPixels?: number;
  hasGrid?: boolean;
}

/** Axes around marks. It takes any width with no script, because ticks are placed in percent. */
export function Frame(props: FrameProps): VNode {
  const { x, y, heightPixels = 220, hasGrid = true } = props;
  const labelLength = Math.min(14, Math.max(2, ...y.ticks.map((tick) => tick.text.length)));
  return (
    <Figure {...props}>
      {y.label && <div class="small">{y.label}</div>}
      <div class="plot" style={{ height: heightPixels, "--gutter": `${labelLength + 1.5}ch` }}>
        {y.ticks.map(({ share, text }) => (
          <div class={hasGrid ? "y-tick ruled" : "y-tick"} style={{ bottom: cssPercent(share) }}>
            <span>{text}</span>
          </div>
        ))}
        {x.ticks.map(({ share, text }) => (
          <span class="x-tick" style={{ left: cssPercent(share) }}>
            {text}
          </span>
        ))}
        <svg
          viewBox={`0 0 ${SIDE} ${SIDE}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={props.title}
        >
          {props.children}
        </svg>
      </div>
      {x.label && <div class="small x-label">{x.label}</div>}
    </Figure>
  );
}
