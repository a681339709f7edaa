import type { VNode } from "preact";
import { type Color, cssColor, seriesColor } from "./colors.ts";
import { across, type Captioned, down, Frame, SIDE } from "./frame.tsx";
import { type Axis, scaleOf } from "./scale.ts";

export interface Layer {
  name: string;
  /** One for each bin. */
  values: readonly number[];
  color?: Color;
}

export interface ColumnChartProps extends Captioned {
  x: Axis;
  y: Axis;
  /** The bins' bounds: one more than there are bins. */
  edges: readonly number[];
  /** Stacked from the bottom up. */
  layers: readonly Layer[];
  heightPixels?: number;
}

/** Past this many bins, gaps between the columns would only shimmer. */
const MOST_SPACED_BINS = 100;

/** Stacked columns over bins: a histogram, or amounts over time. */
export function ColumnChart(props: ColumnChartProps): VNode {
  const { edges } = props;
  let tops = edges.slice(1).map(() => 0);
  const layers = props.layers.map((layer, index) => {
    const bottoms = tops;
    tops = bottoms.map((bottom, bin) => bottom + (layer.values[bin] || 0));
    return { ...layer, color: layer.color ?? seriesColor(index), bottoms, tops };
  });
  const [x, y] = [scaleOf(props.x, edges), scaleOf(props.y, tops, true)];
  const gapShare = tops.length > MOST_SPACED_BINS ? 0 : 0.14;
  const column = (bin: number, bottom: number, top: number): string => {
    const [left, right] = [across(x, edges[bin]), across(x, edges[bin + 1])];
    const inset = Math.round(Math.min(8, ((right - left) * gapShare) / 2));
    return top === bottom ? "" : `M${left + inset} ${bottom}V${top}H${right - inset}V${bottom}Z`;
  };
  const describe = (bin: number): string =>
    [
      `${x.describe(edges[bin])} to ${x.describe(edges[bin + 1])}`,
      ...layers
        .filter((layer) => layer.values[bin] > 0)
        .map((layer) => `${layer.name}: ${y.describe(layer.values[bin])}`),
    ].join("\n");
  return (
    <Frame {...props} x={x} y={y} keys={layers.length > 1 ? layers : []}>
      {layers.map((layer) => (
        <path
          class="area"
          fill={cssColor(layer.color)}
          d={layer.tops
            .map((top, bin) => column(bin, down(y, layer.bottoms[bin]), down(y, top)))
            .join("")}
        />
      ))}
      {tops.map((_, bin) => (
        <path class="hover" d={column(bin, SIDE, 0)}>
          <title>{describe(bin)}</title>
        </path>
      ))}
    </Frame>
  );
}
