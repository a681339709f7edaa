import type { VNode } from "preact";
import { formatNumber } from "../numbers.ts";
import { type Color, cssColor } from "./colors.ts";
import { type Captioned, cssPercent, Figure } from "./frame.tsx";

export interface Part {
  value: number;
  color: Color;
  /** For the tooltip. */
  name?: string;
}

/** One bar in parts, for a table's cell or a line of its own. `whole` fills the width. */
export function Meter({ parts, whole }: { parts: readonly Part[]; whole?: number }): VNode {
  const full = whole ?? parts.reduce((sum, part) => sum + part.value, 0);
  return (
    <span class="meter">
      {parts
        .filter((part) => part.value > 0)
        .map(({ value, color, name }) => (
          <i
            title={name && `${name}: ${formatNumber(value)}`}
            style={{ width: cssPercent(value / full), background: cssColor(color) }}
          />
        ))}
    </span>
  );
}

export interface Bar {
  name: string;
  value: number;
  color?: Color;
  /** An interval, such as the range over seeds. */
  range?: readonly [number, number];
}

export interface BarChartProps extends Captioned {
  bars: readonly Bar[];
  format?: (value: number) => string;
}

/** Named amounts side by side, each with its figure. */
export function BarChart({ bars, format = formatNumber, ...caption }: BarChartProps): VNode {
  const ends = bars.map((bar) => Math.max(bar.value, bar.range?.[1] ?? 0));
  const whole = Math.max(Number.MIN_VALUE, ...ends.filter(Number.isFinite));
  return (
    <Figure {...caption}>
      <div class="bars">
        {bars.map(({ name, value, color = "accent", range }) => (
          <>
            <span>{name}</span>
            <span class="bar" title={range?.map((end) => format(end)).join(" to ")}>
              <Meter parts={[{ value, color }]} whole={whole} />
              {range && (
                <b
                  style={{
                    left: cssPercent(range[0] / whole),
                    right: cssPercent(1 - range[1] / whole),
                  }}
                />
              )}
            </span>
            <span class="number">{format(value)}</span>
          </>
        ))}
      </div>
    </Figure>
  );
}
