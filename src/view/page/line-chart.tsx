import type { VNode } from "preact";
import { type Color, cssColor, seriesColor } from "./colors.ts";
import { across, type Captioned, down, Frame } from "./frame.tsx";
import { type Axis, type Scale, scaleOf } from "./scale.ts";

/** `[x, y]`, or with an interval around y, `[x, y, low, high]`. */
export type Point = readonly number[];

export interface Line {
  name: string;
  /** Points that are not finite are left out. */
  points: readonly Point[];
  color?: Color;
  /** `dashed` suits a baseline, `steps` a distribution, and `dots` a scatter. */
  style?: "solid" | "dashed" | "steps" | "dots";
}

export interface LineChartProps extends Captioned {
  x: Axis;
  y: Axis;
  lines: readonly Line[];
  heightPixels?: number;
}

/** A line with more points than this has no dots to hover over. */
const MOST_DOTS = 40;

function LineMarks({ line, x, y }: { line: Required<Line>; x: Scale; y: Scale }): VNode {
  const { name, points, style } = line;
  const places = (column: number): string[] =>
    points
      .filter((point) => Number.isFinite(point[column]))
      .map((point) => `${across(x, point[0])} ${down(y, point[column])}`)
      .filter((place, index, all) => place !== all[index - 1]);
  const [first, ...rest] = places(1);
  const onward = rest.map((place) =>
    style === "steps" ? `H${place.replace(" ", "V")}` : `L${place}`,
  );
  const band = [...places(2), ...places(3).reverse()];
  const hasDots = style === "dots" || (style === "solid" && points.length <= MOST_DOTS);
  return (
    <g style={{ color: cssColor(line.color) }}>
      {band.length > 0 && <path class="band" d={`M${band.join("L")}Z`} />}
      {first && style !== "dots" && (
        <path class={`line ${style}`} d={`M${first}${onward.join("")}`}>
          <title>{name}</title>
        </path>
      )}
      {hasDots &&
        points.map(([at, value]) => (
          <path class="dot" d={`M${across(x, at)} ${down(y, value)}h0`}>
            <title>{`${name}: ${y.describe(value)} at ${x.describe(at)}`}</title>
          </path>
        ))}
    </g>
  );
}

export function LineChart(props: LineChartProps): VNode {
  const lines = props.lines.map((line, index) => ({
    name: line.name,
    color: line.color ?? seriesColor(index),
    style: line.style ?? "solid",
    points: line.points.filter(([at, value]) => Number.isFinite(at) && Number.isFinite(value)),
  }));
  const points = lines.flatMap((line) => line.points);
  const places = points.map((point) => point[0]);
  const values = points.flatMap((point) => point.slice(1));
  const [x, y] = [scaleOf(props.x, places), scaleOf(props.y, values, true)];
  return (
    <Frame {...props} x={x} y={y} keys={lines.length > 1 ? lines : []}>
      {lines.map((line) => (
        <LineMarks line={line} x={x} y={y} />
      ))}
    </Frame>
  );
}
