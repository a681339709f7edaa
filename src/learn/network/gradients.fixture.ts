import type { Network } from "./network.ts";

const NUDGE = 1e-3;

/** How far a network's gradient is from the loss's measured slopes, as a share of their length. */
export function gradientError({ parameters, gradient }: Network, loss: () => number): number {
  const claimed = gradient.slice();
  const measured = Array.from(parameters, (value, at) => {
    const [below, above] = [-NUDGE, NUDGE].map((nudge) => {
      parameters[at] = value + nudge;
      return loss();
    });
    parameters[at] = value;
    return (above - below) / (2 * NUDGE);
  });
  return Math.hypot(...measured.map((slope, at) => slope - claimed[at])) / Math.hypot(...measured);
}
