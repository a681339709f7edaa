import type { VNode } from "preact";
import type { ShownState } from "../../commands/status/index.ts";
import { formatSecond, inLocalZone } from "../numbers.ts";
import type { Color } from "../page/colors.ts";
import { Swatch } from "../page/frame.tsx";

/** In the order of the progress bar. */
export const STATE_COLORS: Readonly<Record<ShownState, Color>> = {
  completed: "completed",
  failed: "failed",
  skipped: "lost",
  cancelled: "cancelled",
  held: "timeout",
  running: "unfinished",
  waiting: "unknown",
};

export const STATES = Object.keys(STATE_COLORS) as readonly ShownState[];

export function State({ state }: { state: ShownState }): VNode {
  return <Swatch name={state} color={STATE_COLORS[state]} />;
}

export const localTime = (seconds: number): string => formatSecond(inLocalZone(seconds));

export function Time({ at }: { at: number }): VNode {
  const [date, time] = localTime(at).split(" ");
  return <time title={date}>{time}</time>;
}
