import type { Outcome } from "../../core/outcome.ts";

/** A colour by its meaning. The style sheet gives each a light and a dark form. */
export type Color = Outcome | "muted" | "accent" | `series-${number}`;

const SERIES_COLORS = 8;

/** The colour of the thing at `index` in a list, such as a policy among those compared. */
export const seriesColor = (index: number): Color => `series-${index % SERIES_COLORS}`;

export const cssColor = (color: Color): string => `var(--${color})`;
